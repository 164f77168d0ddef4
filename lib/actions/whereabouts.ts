// The ledger knows a worktree only by its id. Its folder is known only to the clone that has it.

import { refused } from '../errors.js';
import type { Repository } from '../git/repository.js';
import { locateWorktrees } from '../git/worktrees.js';
import { worktreeId } from '../ledger/context.js';
import { shellLine } from '../model/command-line.js';
import { stageOf, submitterOf } from '../model/stage.js';
import type { Task } from '../model/state.js';

/** Where the worktree with this id is, if it is one of this clone's and still exists. */
export async function pathOfWorktree(repository: Repository, id: string | null): Promise<string | null> {
  const worktrees = id === null ? [] : await locateWorktrees(repository);
  return worktrees.find(({ gitDir }) => gitDir && worktreeId({ ...repository, gitDir }) === id)?.path ?? null;
}

/** Resuming a moved task in another worktree would undo the move unnoticed, since both may hold the same files. */
export async function assertWhereMoved(repository: Repository, { name, handoff }: Task): Promise<void> {
  if (handoff?.origin !== 'move' || handoff.status !== 'waiting' || handoff.worktree === worktreeId(repository)) return;
  const path = await pathOfWorktree(repository, handoff.worktree);
  if (path === null) return;
  throw refused('wrong-worktree', `cannot resume '${name}' here: it was moved to '${path}'`, {
    data: { task: name, path },
    hint: `run: ${resumeThere(path, name)}\nto take it up here instead, first run: ${shellLine(['git', 'worktree', 'remove', path])}`,
  });
}

/** The id of the worktree that a waiting handoff's files were seen in. A submission's handoff names none, but its author does. */
export function worktreeLeftIn(task: Task): string | null {
  return task.submission && stageOf(task) ? submitterOf(task.submission).worktree : (task.handoff?.worktree ?? null);
}

/** The folder of that worktree, if it is another of this clone's. */
export function whereLeft(repository: Repository, task: Task): Promise<string | null> {
  const id = worktreeLeftIn(task);
  return pathOfWorktree(repository, id === worktreeId(repository) ? null : id);
}

export function resumeThere(path: string, task: string): string {
  return `${shellLine(['cd', path])} && git handoff resume ${task}`;
}
