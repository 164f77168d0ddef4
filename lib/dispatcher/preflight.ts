// What a run checks before it starts anything.

import { configCommand, runnerFor } from '../agents/runners/choose.js';
import { invalid, refused } from '../errors.js';
import { withChecker } from '../gate/checker.js';
import { reviewerKeys } from '../gate/gate.js';
import { failureOnTarget } from '../gate/target-health.js';
import { Lander } from '../landing/lander.js';
import { isRedTargetAsked, recheckRedTarget } from '../landing/red-target.js';
import { type Context, callerOf } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import type { Policy } from '../project/policy-file.js';
import { toolchainAt } from '../project/suggest-policy.js';
import type { Target } from '../project/target.js';
import { twinAhead } from '../project/twin-branch.js';
import { unattendedPolicy } from '../project/unattended-policy.js';
import { endOfOutput } from '../views/output-text.js';
import { lines, listOf, plural } from '../views/text.js';
import type { Run } from './job.js';
import type { Member } from './roster.js';
import type { Scope } from './scope.js';
import type { Settings } from './settings.js';

const SHOWN_BYTES = 600;

export function membersOf({ repository }: Context, { workers, reviewers, escalate }: Settings): Member[] {
  const reserves = escalate && !workers.some(({ name }) => name === escalate.name) ? [escalate] : [];
  const members = [
    ...workers.map((seat) => ({ ...seat, role: 'worker' as const })),
    ...reserves.map((seat) => ({ ...seat, role: 'worker' as const, isReserve: true })),
    ...reviewers.map((seat) => ({ ...seat, role: 'reviewer' as const })),
  ].map((seat) => ({ ...seat, runner: runnerFor(repository, seat.name) }));
  const [only] = members;
  if (only && workers.length === 1 && reviewers.length === 1 && members.every(({ name }) => name === only.name)) {
    const { kind } = only.runner;
    const alias =
      kind === 'command' ? configCommand('reviewer', 'command', 'PROGRAM') : configCommand('reviewer', 'type', kind);
    throw invalid('usage', `'${only.name}' cannot review its own work`, {
      hint: `name another agent, or give it a second name: ${alias}`,
    });
  }
  return members;
}

/** No agent is started for work that could not be pushed, or that would land past a policy which the user has committed. */
export async function assertCanLand({ repository, warn }: Context, { push }: Settings, target: Target): Promise<void> {
  if (push && !target.home) {
    throw invalid('usage', '--push needs a home remote, and this store has none', {
      hint: "run 'git handoff init --remote origin'",
    });
  }
  const twin = await twinAhead(repository, target);
  if (!twin?.hasNewPolicy) return;
  const problem = `${twin.name} has a newer .handoffconfig, but only the one on ${target.name} counts`;
  const remedy = `on ${target.branch}, run '${twin.catchUp}'`;
  if (target.home) throw refused('unpushed-policy', problem, { hint: `${remedy}, or merge it as a pull request` });
  // In a local store the work stays in this clone until the user pushes it.
  warn(`${problem}; ${remedy}`);
}

export async function warnOfGaps(
  context: Context,
  board: Board,
  scope: Scope,
  settings: Settings,
  target: Target,
  policy: Policy | null,
): Promise<void> {
  const { workers, reviewers } = settings;
  const [reviewer] = reviewers;
  if (reviewers.length === 1 && [...workers, settings.escalate].some((seat) => seat?.name === reviewer?.name))
    context.warn(`'${reviewer?.name}' cannot review its own work, which will wait for a person`);
  if (reviewers.length > 0 && reviewerKeys(board, policy)?.includes(callerOf(context).key) === false) {
    const names = listOf(reviewers.map(({ name }) => `'${name}'`));
    context.warn(
      `the reviewer ${names} will not be started, as the policy lets only these keys approve: ${listOf(policy?.reviewers ?? [])}; the work will wait for one of them`,
    );
  }
  if (policy?.require.length) return;
  let untested = 0;
  for (const { uid, isGoal } of scope.unfinished(board))
    if (!isGoal && board.task(uid)?.definition.commands.length === 0) untested++;
  if (untested === 0) return;
  const toolchain = await toolchainAt(context.repository.git, target.commit);
  const instead = toolchain ? `'${toolchain.require}' must pass` : 'a reviewer must approve the work';
  context.warn(`no command is required of ${plural(untested, 'task')}, so ${instead}; add 'require' to .handoffconfig`);
}

/** This check also gives the checkout its dependencies, which every later one reuses. */
export async function warnOfRedTarget(run: Run, target: Target, policy: Policy | null): Promise<void> {
  const { context, settings, signal } = run;
  const { board } = await readSnapshot(context, { quiet: true });
  const onProgress = (line: string): void => run.tell(null, `checking ${line}`);
  const options = { signal, timeoutMs: settings.timeoutMs, onProgress };
  const failure = await failureOnTarget(context, board, target, policy, options);
  if (failure) {
    const problem = `'${commandText(failure.check.command)}' ${failure.how} on ${target.name} itself`;
    const output = endOfOutput(failure.check.output, SHOWN_BYTES);
    context.warn(lines(`${problem}, so only a change that mends that can land`, output));
  } else if (isRedTargetAsked(board)) {
    const lander = new Lander(context);
    const judging = await unattendedPolicy(context.repository.git, target, policy);
    await withChecker(context, options, (checker) => recheckRedTarget({ lander, checker }, board, target, judging));
  }
}
