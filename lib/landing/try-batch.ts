// Claims a batch and tests it. Then it lands the part that passed, and sends back the change that failed.

import { scan } from '../actions/evidence/scan.js';
import { assertNotStopped, type Check, type Failure } from '../checkouts/check-run.js';
import { isNetworkFault } from '../checkouts/network-fault.js';
import { HandoffError, refused } from '../errors.js';
import { checkStack, commandsFor, type Ground } from '../gate/blame.js';
import { type CheckOptions, LOOK_AT_COMMIT } from '../gate/checker.js';
import type { CommandLine } from '../generated/types.js';
import { changedPaths } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import { makerOf } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { sameCommand } from '../model/rules/evidence.js';
import { endOfOutput } from '../views/output-text.js';
import { findSecret } from '../workspace/secrets.js';
import type { Member } from './batch.js';
import { examineBatch } from './examine.js';
import { respondToRefusal } from './host-refusal.js';
import type { Lander } from './lander.js';
import { publish } from './publish.js';
import { refusalOfPush } from './push-refusal.js';
import { reportRedTarget, withdrawRedTarget } from './red-target.js';
import type { Results } from './results.js';

interface Round extends Ground, Pick<CheckOptions, 'onProgress' | 'signal'> {
  lander: Lander;
  results: Results;
  board: Board;
}

/** These tasks cannot be checked now, through no fault of theirs. Others can still land. */
export interface Halt {
  tasks: string[];
  error: HandoffError;
  /** The host refused it without saying why. Another change that it accepts would show that this one is at fault. */
  isUnexplained?: boolean;
}

/** With `push-singly`, the host has refused one of the changes, and only pushing each alone can tell which. */
export type Setback = Halt | 'push-singly' | undefined;

/** The members that come after a failed one are left for the next batch. */
export async function tryBatch(round: Round, members: Member[]): Promise<Setback> {
  const { lander, target, policy } = round;
  const { context } = lander;
  if (commandsFor(policy, members)[0] === LOOK_AT_COMMIT)
    context.warn(
      `no command is required, so nothing tests what lands; add 'require' to .handoffconfig on ${target.branch}`,
    );
  const makers = members.map(({ task }) => makerOf(round.board, task));
  await round.checker.turnTo(makers, policy);
  await lander.take(members.map(({ task }) => task));
  const blame = await checkStack(round, members);
  await recordFlaky(round, members);
  if ('redTarget' in blame) return haltFor(round, members, blame.redTarget);
  const { passed, culprit } = blame;
  const tested = passed.at(-1)?.tip;
  if (tested) {
    // The culprit was judged on top of every member that passed, so it is not blamed if one of those stays behind.
    if (!(await examineBatch(round, passed))) return undefined;
    if (!(await scansAgree(round, passed, tested))) return undefined;
    const refusal = await refusalOfPush(context, round, passed);
    if (refusal) return sendBack(round, refusal.change, refusal.failure, "the project's pre-push hook refused it");
    try {
      await landPassed(round, passed, tested);
    } catch (error) {
      if (!(error instanceof HandoffError && error.code === 'target-refused')) throw error;
      return afterRefusal(round, passed, error);
    }
  }
  if (!culprit) return undefined;
  const { change, failure } = culprit;
  if (isNetworkFault(failure)) return { tasks: [change.task.uid], error: networkError(change, failure) };
  return sendBack(round, change, failure, `'${commandText(failure.check.command)}' ${failure.how}`);
}

async function afterRefusal({ git, lander, results }: Round, members: Member[], error: HandoffError): Promise<Setback> {
  const changes = members.filter(({ before }) => before !== null);
  const response = respondToRefusal({
    answer: String(error.data.answer),
    paths: await Promise.all(changes.map(({ before, tip }) => changedPaths(git, (before ?? tip).tree, tip.tree))),
    hasAcceptedOther: results.hasMovedTarget,
  });
  if (response.kind === 'stop') throw error;
  if (response.kind === 'push-singly') return 'push-singly';
  if (response.kind === 'try-others') return { tasks: changes.map(({ task }) => task.uid), error, isUnexplained: true };
  const { task } = changes[response.index] as Member;
  // The ledger can never forget a secret, and a host that found one may quote it.
  const detail = (await findSecret(error.message))
    ? 'the host refused it, with an answer that quotes a secret'
    : error.message;
  await lander.sendBack(task, `Cannot land: ${detail}`, 'failed');
  results.returned(task, { why: 'failed', detail });
  return undefined;
}

function networkError({ task }: Member, { check }: Failure): HandoffError {
  const message = `'${commandText(check.command)}' could not reach the network for '${task.name}', which stays queued`;
  return refused('setup-failed', message, {
    data: { task: task.name, output: endOfOutput(check.output) },
    hint: "run 'git handoff land' again once it can",
  });
}

async function haltFor({ lander, target, policy }: Round, members: Member[], failure: Failure): Promise<Halt> {
  // An outage leaves nothing on the target for a person to mend.
  const error = isNetworkFault(failure)
    ? networkError(members[0] as Member, failure)
    : await reportRedTarget(lander, target, failure);
  const failed = (command: CommandLine): boolean => sameCommand(command, failure.check.command);
  if (failure.isSetup || policy?.require.some(failed)) throw error;
  return {
    error,
    tasks: members.filter(({ task }) => task.definition.commands.some(failed)).map(({ task }) => task.uid),
  };
}

async function recordFlaky({ lander, checker, results }: Round, members: Member[]): Promise<void> {
  for (const pair of checker.flaky.splice(0)) {
    const { task } = members.find(({ tip }) => tip.tree === pair.passed.after.content) ?? (members[0] as Member);
    await lander.noteFlaky(task, pair);
    const reports = [(await lander.store(pair.failed)).report.sha256, (await lander.store(pair.passed)).report.sha256];
    results.reply.flaky.push({ task: task.name, command: commandText(pair.passed.command), reports });
  }
}

/** The rules finish a task that requires a scan only on a scan by its present holder. One that fails it goes back. */
async function scansAgree(
  { lander, checker, results }: Round,
  members: Member[],
  tested: CodeCommit,
): Promise<boolean> {
  for (const { task } of members.filter((member) => member.task.definition.scan)) {
    const checkout = await checker.checkoutAt(tested.commit);
    await checkout.removeUntracked();
    const context = { ...lander.context, repository: checkout.repository };
    const { coverage, conclusion, report } = await scan(context, { task: task.name });
    if (coverage.status === 'complete' && conclusion === task.definition.scan) continue;
    const detail = `the scan that it requires was ${coverage.status}, and concluded: ${conclusion ?? 'nothing'}`;
    await lander.sendBack(task, `Cannot land: ${detail}`, 'failed');
    results.returned(task, { why: 'failed', detail, report: report?.sha256 ?? null });
    return false;
  }
  return true;
}

async function landPassed(round: Round, members: Member[], tested: CodeCommit): Promise<void> {
  const { lander, results, board, target, policy, checker } = round;
  assertNotStopped(round.signal);
  const passesFor = (some: Member[]): Check[] =>
    commandsFor(policy, some).flatMap((command) => checker.passOf(tested, command) ?? []);
  // A task that requires nothing still needs an observation by its lander, and takes those of the batch.
  const passesOf = (member: Member): Check[] => passesFor(passesFor([member]).length > 0 ? [member] : members);
  await publish(lander, target, { members, target: target.branch, passesOf });
  results.hasMovedTarget ||= tested.commit !== target.commit;
  for (const { task, commit } of members) {
    results.landed(task, commit);
  }
  await withdrawRedTarget(lander, board, target, ({ definition }) =>
    definition.commands.every((command) => checker.passOf(tested, command)),
  );
}

async function sendBack(
  { lander, results, target }: Round,
  { task }: Member,
  { check }: Failure,
  problem: string,
): Promise<undefined> {
  const detail = `${problem} once it was merged with ${target.name}`;
  await lander.sendBack(task, `Cannot land: ${detail}`, 'failed', check);
  const { report } = await lander.store(check);
  results.returned(task, { why: 'failed', detail, report: report.sha256, output: endOfOutput(check.output) });
}
