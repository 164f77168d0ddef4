// A pull request's branch at the home remote, to which other people may push too.
import type { Git } from '../../git/git.js';
import { mergeBase } from '../../git/merge.js';
import { readObjects } from '../../git/objects.js';
import { type CodeCommit, requireCommit } from '../../git/revisions.js';
import type { Context } from '../../ledger/context.js';
import { fetchCode } from '../../ledger/sync/fetch.js';
import type { Home } from '../../ledger/sync/home.js';
import type { Board } from '../../model/board.js';
import type { Submission, Task } from '../../model/state.js';
import { type Change, mergeChange, readChange } from '../../project/change.js';
import type { Target } from '../../project/target.js';

/** The branch of the task's earlier round, which the next one updates. Work that has landed has none. */
export function earlierBranch({ submission }: Task): string | null {
  return submission && !submission.landing ? submission.pushed : null;
}

/** Undefined if the remote has no such branch. */
export async function fetchBranch(context: Context, home: Home, branch: string): Promise<CodeCommit | undefined> {
  const tracking = `refs/remotes/${home.remote}/${branch}`;
  const exists = await fetchCode(context, home, [`+refs/heads/${branch}:${tracking}`]);
  return exists ? requireCommit(context.repository.git, tracking) : undefined;
}

export function submittedChange(git: Git, board: Board, task: Task, target: CodeCommit): Promise<Change> {
  const { id, commit } = task.submission as Submission;
  return readChange(git, board, { task, commit, position: board.entry(id)?.position }, target);
}

/** Whether `head` is anything else than the submitted change on some tip of the target. A merge or a rebase alone is no edit. */
export async function isEdited(git: Git, change: Change, head: CodeCommit, target: CodeCommit): Promise<boolean> {
  if (head.commit === change.commit) return false;
  const base = await mergeBase(git, head.commit, [target.commit]);
  if (!base || change.unrelated) return true;
  return (await mergeChange(git, change, await requireCommit(git, base))).tree !== head.tree;
}

/** The tip of the earlier round's branch, if someone has added to what that round submitted. A push must not replace it. */
export async function othersWork(
  context: Context,
  board: Board,
  task: Task,
  target: Target,
): Promise<CodeCommit | undefined> {
  const branch = earlierBranch(task);
  const tip = branch && target.home ? await fetchBranch(context, target.home, branch) : undefined;
  return tip && (await hasOthersWork(context.repository.git, board, task, tip, target)) ? tip : undefined;
}

export async function hasOthersWork(
  git: Git,
  board: Board,
  task: Task,
  tip: CodeCommit,
  target: CodeCommit,
): Promise<boolean> {
  const { commit } = task.submission as Submission;
  if (tip.commit === commit) return false;
  if (!(await readObjects(git, [commit]))[0]) return true;
  return isEdited(git, await submittedChange(git, board, task, target), tip, target);
}
