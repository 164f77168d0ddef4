// Where a host does the merging, `check` is all that stands between a change and the target, so it asks for approvals too.

import { gateOf, touchedBy } from '../gate/gate.js';
import { presentGate } from '../gate/present-gate.js';
import type { Approvals } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { mergeBase } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import { submittedHandoff } from '../landing/statements.js';
import type { Board } from '../model/board.js';
import { liveSubmission, stageOf } from '../model/stage.js';
import type { Submission, Task } from '../model/state.js';
import type { Policy } from '../project/policy-file.js';
import { toApprovals } from '../views/task-view.js';

/**
 * Null for a commit that is on the target, or whose content has landed, and where there is no policy and nothing asks for an
 * approval. `tasks` are those that were worked on at that content.
 */
export async function approvalsAt(
  git: Git,
  board: Board,
  tasks: Task[],
  { commit, tree }: CodeCommit,
  { target, policy }: { target: CodeCommit; policy: Policy | null },
): Promise<Approvals | null> {
  const submitted = tasks.filter(
    (task) => task.submission && submittedHandoff(board, task).fingerprint.content === tree,
  );
  const live = submitted.filter((task) => liveSubmission(task));
  if (submitted.some((task) => stageOf(task) === 'landed') || (!policy && live.length === 0)) return null;
  const base = (await mergeBase(git, commit, [target.commit])) ?? target.commit;
  if (base === commit) return null;
  const each: Approvals[] = [];
  for (const task of live) {
    const { gate } = await presentGate(git, board, task, { target, policy, base, commit }, tasks);
    each.push(toApprovals(board, task.submission as Submission, gate));
  }
  const lacking = ({ needed, by }: Approvals): number => needed - by.length;
  const [best] = each.sort((one, other) => lacking(one) - lacking(other));
  if (best) return policy || best.needed > 0 ? best : null;
  const gate = gateOf(board, tasks, policy, await touchedBy(git, policy, base, commit), { reasons: [] });
  return { needed: gate.approvals, reasons: gate.reasons, by: [], person: gate.person ?? false };
}
