// The commits that a change becomes on the target.
import { isRunsOwn } from '../git/commit-work.js';
import type { Git } from '../git/git.js';
import type { LoggedCommit } from '../git/log.js';
import { mergeInto, type Person, writeCommit } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Board } from '../model/board.js';
import { submitterOf } from '../model/stage.js';
import type { Submission, Task } from '../model/state.js';
import type { Change } from '../project/change.js';
import { creditsOf, describeTask, messageOf, trailersOf } from '../project/landed-message.js';
import { oneLine } from '../views/text.js';

export interface Committing {
  git: Git;
  /** Has the message that the project's commit-msg hook accepted, if it has such a hook. */
  board: Board;
  committer: Person;
  sign: boolean;
  /** Changes the message of a squash, which quotes more than the commits do. */
  reword?(message: string): string;
}

/** One commit with the merged `tree`. Its author is that of the submitted commit. */
export function squash(
  { git, board, committer, sign, reword }: Committing,
  task: Task,
  { commits }: Change,
  onto: CodeCommit,
  tree: string,
): Promise<string> {
  const { name, email } = (commits[0] as LoggedCommit).author;
  const submission = task.submission as Submission;
  const accepted = board.entry(submission.id)?.annotations?.submission?.message;
  const trailers = [...trailersOf(task.name, submitterOf(submission).agent), ...creditsOf(commits)];
  const worded = accepted ?? messageOf(describeTask(board, task, commits), trailers);
  const message = reword?.(worded) ?? worded;
  return writeCommit(git, { tree, parents: [onto.commit], message, author: { name, email }, committer, sign });
}

/** Replays each commit. Undefined unless that ends at `tree`, as it may not where the branch has merges of its own. */
export async function rebase(
  committing: Committing,
  task: Task,
  change: Change,
  onto: CodeCommit,
  tree: string,
): Promise<string | undefined> {
  const { git, committer, sign } = committing;
  const { commits } = change;
  // A run's own commits say only the title, once for each round, so there is no history to keep.
  if (commits.every((commit) => commit.parents.length !== 1 || isRunsOwn(commit)))
    return squash(committing, task, change, onto, tree);
  const trailers = trailersOf(task.name, submitterOf(task.submission as Submission).agent);
  let tip = onto;
  for (const { commit, parents, author, message: original } of commits.toReversed()) {
    if (parents.length !== 1) continue;
    const picked = await mergeInto(git, tip.tree, parents, commit);
    if (picked.conflicts.length > 0) return undefined;
    if (picked.tree === tip.tree) continue;
    const add = ['interpret-trailers', '--no-divider', ...trailers.map((trailer) => `--trailer=${trailer}`)];
    const message = `${await git.text(add, { input: original.trim() ? original : `${oneLine(task.definition.title, 200)}\n` })}\n`;
    const next = await writeCommit(git, { tree: picked.tree, parents: [tip.commit], message, author, committer, sign });
    tip = { commit: next, tree: picked.tree };
  }
  return tip.tree === tree ? tip.commit : undefined;
}
