// What a task's work is built on: the target, or for stacked work the target with the submissions below it. The work is kept
// whole against its ground, while the policy always comes from the target itself.
import { refused } from '../errors.js';
import { RUN_TRAILER } from '../git/commit-work.js';
import type { Git } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { committerSettings, writeCommit } from '../git/merge.js';
import { readObjects } from '../git/objects.js';
import { type CodeCommit, requireCommit } from '../git/revisions.js';
import type { Board } from '../model/board.js';
import { groundOf } from '../model/stack.js';
import type { Submission, Task } from '../model/state.js';
import { listOf } from '../views/text.js';
import { mergeChange, readChange } from './change.js';
import type { Target } from './target.js';

/** Stands in for the target. `on` names the submissions in it, lowest first, and is absent for the target itself. */
export interface GroundCommit extends Target {
  on?: string[];
}

/** The ground that the ledger records for the task's present work. */
export async function recordedGround(git: Git, board: Board, task: Task, target: Target): Promise<GroundCommit> {
  const ground = groundOf(board, task);
  return ground ? { ...target, ...(await requireCommit(git, ground.tip)), on: ground.on } : target;
}

/** The ground for a task's next attempt. It is the recorded one while that has all of the target, and the same submissions. */
export async function layGround(
  git: Git,
  board: Board,
  task: Task,
  target: Target,
  stack: Task[],
): Promise<GroundCommit> {
  if (stack.length === 0) return target;
  const on = stack.map(({ submission }) => (submission as Submission).id);
  const known = groundOf(board, task);
  const isUsable = known?.on.join() === on.join() && (await readObjects(git, [known.tip]))[0];
  if (isUsable && (await isAncestor(git, target.commit, known.tip))) return recordedGround(git, board, task, target);
  let ground: CodeCommit = target;
  for (const lower of stack) ground = await withSubmission(git, board, ground, lower);
  return { ...target, commit: ground.commit, tree: ground.tree, on };
}

/** Adds the task's own change, as landing it would. The commit descends from the submitted one, so a change can be told from it. */
async function withSubmission(git: Git, board: Board, ground: CodeCommit, task: Task): Promise<CodeCommit> {
  const { id, commit } = task.submission as Submission;
  const refusal = (why: string): Error =>
    refused('cannot-stack', `it cannot be built on '${task.name}', ${why}`, {
      hint: `it starts once '${task.name}' has landed`,
    });
  if (!(await readObjects(git, [commit]))[0]) throw refusal('whose commit has not reached this clone');
  if (await isAncestor(git, ground.commit, commit)) return requireCommit(git, commit);
  const change = await readChange(git, board, { task, commit, position: board.entry(id)?.position }, ground);
  if (change.unrelated) throw refusal('which shares no history with the target');
  const { tree, conflicts } = await mergeChange(git, change, ground);
  if (conflicts.length > 0) throw refusal(`which conflicts in ${listOf(conflicts)}`);
  const { user, sign } = await committerSettings(git);
  const message = `Merge ${task.name}, to build on it\n\n${RUN_TRAILER}\n`;
  const parents = [ground.commit, commit];
  return { commit: await writeCommit(git, { tree, parents, message, author: user, committer: user, sign }), tree };
}
