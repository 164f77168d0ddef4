// Keeps a worker from going round the merge queue, or round a person. These are checks of admission, not rules.
import { refused } from '../../errors.js';
import type { Fingerprint } from '../../generated/types.js';
import { readBranchTip } from '../../git/branches.js';
import type { Git } from '../../git/git.js';
import type { Context } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import { concernsOf } from '../../model/concerns.js';
import { isInQueue, MERGE_QUEUE, stageOf } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { addsNothing, readChange } from '../../project/change.js';
import { policyOrWarn } from '../../project/policy.js';
import { POLICY_FILE } from '../../project/policy-file.js';
import { mustLand, type Project } from '../../project/project.js';
import type { Target } from '../../project/target.js';
import { listOf } from '../../views/text.js';
import type { OwnChanges } from './own-changes.js';

/** Under a policy, a task that waits for a person can only be answered. Without one, taking it is warned of. */
export async function assertNotAsking(context: Context, task: Task, verb: string): Promise<void> {
  if (!task.block?.human) return;
  if (!(await policyOrWarn(context)))
    return context.warn(`'${task.name}' waits for a person to answer its question, and nobody has`);
  throw refused('needs-human', `cannot ${verb} '${task.name}': it waits for a person to answer its question`, {
    data: { task: task.name },
    hint: `a person runs: git handoff answer ${task.name} TEXT`,
  });
}

/** For a verb that would take a submission out of the queue by accident. */
export function assertNotSubmitted(task: Task, verb: string): void {
  if (task.state !== 'waiting' || !isInQueue(stageOf(task))) return;
  throw refused('handoff-waiting', `cannot ${verb} '${task.name}': it is submitted, and waits for the ${MERGE_QUEUE}`, {
    data: { task: task.name, state: task.state, holder: null },
    hint: `run 'git handoff review ${task.name}' or 'git handoff land ${task.name}'; to withdraw it, run 'git handoff close ${task.name}'`,
  });
}

/** `done` leaves work where it is. That is refused for a task that must land, and otherwise warned of. */
export async function assertNothingLeft(
  context: Context,
  { target, policy }: Project,
  board: Board,
  task: Task,
  fingerprint: Fingerprint,
  { uncommitted: changes, start }: OwnChanges,
): Promise<void> {
  const { git } = context.repository;
  const isGated = mustLand({ policy }, board, task);
  // Switching to another branch must not hide what the task committed on its own.
  const claimed =
    task.branch === null || task.branch === fingerprint.branch ? null : await readBranchTip(git, task.branch);
  const tips = [fingerprint.head, claimed].filter((tip) => tip !== null).filter((tip) => tip !== start);
  const left = [
    changes.length > 0 && `uncommitted changes (${listOf(changes.map(({ path }) => path))})`,
    isGated && fingerprint.content === null && 'working files that cannot be read',
    target && (await hasUnlanded(git, board, task, tips, target)) && `commits that are not on ${target.name}`,
  ].filter(Boolean);
  const weakened = policy ? concernsOf(board, task).find(({ kind }) => kind === 'weakened') : undefined;
  if (left.length === 0 && !weakened) return;
  if (!isGated)
    return context.warn(
      `'${task.name}' leaves ${left.join(' and ')}; 'git handoff submit' and 'land' would bring its work to the target`,
    );
  const why =
    left.length > 0
      ? `it has ${left.join(' and ')}`
      : `'${weakened?.agent}' ${weakened?.text}, which needs an approval`;
  throw refused(
    'must-submit',
    `cannot finish '${task.name}': ${why}, and under ${policy ? POLICY_FILE : "'git handoff run'"} a task is done when it has landed`,
    {
      data: { task: task.name },
      hint: `${changes.length > 0 ? 'commit, and ' : ''}run: git handoff submit ${task.name}`,
    },
  );
}

async function hasUnlanded(git: Git, board: Board, task: Task, tips: string[], target: Target): Promise<boolean> {
  for (const commit of tips.filter((tip) => tip !== target.commit)) {
    const change = await readChange(git, board, { task, commit }, target);
    // Where git cannot merge them, such as in a shallow clone, they are not known to have landed.
    if (!(await addsNothing(git, change, target).catch(() => false))) return true;
  }
  return false;
}
