// Finishes a task whose pull request the host has merged.
import { scan } from '../../actions/evidence/scan.js';
import { type Check, runChecks } from '../../checkouts/check-run.js';
import { refused } from '../../errors.js';
import { type Checker, LOOK_AT_COMMIT } from '../../gate/checker.js';
import { type CodeCommit, requireCommit } from '../../git/revisions.js';
import { MINUTE } from '../../limits.js';
import { makerOf } from '../../model/authorship.js';
import { commandText } from '../../model/command-line.js';
import { executionBar } from '../../project/execute-from.js';
import { assertNoNetworkFault, type Checking } from './check.js';
import type { Scene } from './survey.js';

/**
 * The format finishes a task only if its own requirements hold on the host's commit. The policy's commands are not run: whoever
 * merged it has had the last word, on those and on the approvals. Returns the requirement that is not met, if there is one.
 */
export async function finishMerged(
  scene: Scene,
  { lander, checker }: Checking,
  commit: string,
): Promise<string | undefined> {
  const { context, git, board, task, submission, target, policy } = scene;
  const { commands, scan: conclusion } = task.definition;
  const tip = await requireCommit(git, commit);
  if (commands.length > 0) {
    const bar = executionBar(context, board, task.uid);
    if (bar) throw refused('queue-changed', bar);
    await checker.turnTo([makerOf(board, task)], policy);
    checker.tasks = [task.name];
    const what = `${task.name} as merged`;
    const failure =
      (await checker.test(tip, commands, policy, what)) && (await checker.test(tip, commands, policy, what));
    if (failure) {
      assertNoNetworkFault(failure);
      return `'${commandText(failure.check.command)}' ${failure.how}`;
    }
  }
  if (conclusion) {
    const checkout = await checker.checkoutAt(commit);
    await checkout.removeUntracked();
    const found = await scan({ ...lander.context, repository: checkout.repository }, { task: task.name });
    if (found.coverage.status !== 'complete' || found.conclusion !== conclusion) return 'its scan did not agree';
  }
  const passes =
    commands.length > 0
      ? commands.flatMap((each) => checker.passOf(tip, each) ?? [])
      : await lookAt(scene, checker, tip);
  const member = { task, tip, commit, before: null, gate: { ...submission.gate, approvals: 0 } };
  await lander.finish({ members: [member], target: target.branch, passesOf: () => passes });
  return undefined;
}

/** The observation that stands in where nothing is required. It runs none of the project's code, so it needs no set-up. */
async function lookAt({ context }: Scene, checker: Checker, { commit }: CodeCommit): Promise<Check[]> {
  const checks: Check[] = [];
  const options = {
    timeoutMs: MINUTE,
    sandbox: undefined,
    onStart: (): void => {},
    onEnd: (check: Check): void => void checks.push(check),
  };
  await runChecks(context, await checker.mergingCheckoutAt(commit), [LOOK_AT_COMMIT], options);
  return checks;
}
