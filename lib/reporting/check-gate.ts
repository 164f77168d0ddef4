// Where a host does the merging, `check` is all that stands between a change and the target, so it asks for approvals too.

import { gateOf, touchedBy } from '../gate/gate.js';
import type { Approvals } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { mergeBase } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import { submittedHandoff } from '../landing/statements.js';
import type { Board } from '../model/board.js';
import { countedApprovals, liveSubmission, stageOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import type { Policy } from '../project/policy-file.js';

/** Null for a commit that is on the target, or whose content has landed. `tasks` are those that were worked on at that content. */
export async function approvalsAt(
  git: Git,
  board: Board,
  tasks: Task[],
  { commit, tree }: CodeCommit,
  { target, policy }: { target: CodeCommit; policy: Policy },
): Promise<Approvals | null> {
  const base = (await mergeBase(git, commit, [target.commit])) ?? target.commit;
  const submitted = tasks.filter(
    (task) => task.submission && submittedHandoff(board, task).fingerprint.content === tree,
  );
  if (base === commit || submitted.some((task) => stageOf(task) === 'landed')) return null;
  const gate = gateOf(board, tasks, policy, await touchedBy(git, policy, base, commit));
  const approved = submitted
    .flatMap((task) => liveSubmission(task) ?? [])
    .map((submission) => countedApprovals(board, submission, gate));
  const [best = []] = approved.sort((one, other) => other.length - one.length);
  return { needed: gate.approvals, reasons: gate.reasons, by: best.map(({ author }) => author.agent) };
}
