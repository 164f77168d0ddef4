// A mark says that a worktree was handed off when the ledger was last read. It decides nothing while the ledger can be
// read. When it cannot, the mark is how the guard tells a worktree to protect from one to leave alone.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { ignoring, savePrivateFile } from '../files.js';
import type { Repository } from '../git/repository.js';
import type { Board } from '../model/board.js';
import { type Entry, isHandoff, type Task } from '../model/state.js';
import { privatePath } from './context.js';

type Clone = Pick<Repository, 'commonDir'>;

export function isHandedOffIn(worktree: string, { handoff }: Task): boolean {
  return handoff?.worktree === worktree && handoff.status !== 'closed';
}

export function guardMarkPath(clone: Clone, worktree: string): string {
  return privatePath(clone, 'guard', 'marks', worktree);
}

/** `tasks` are those of the worktree. A disk that refuses the mark stops nothing. */
export function setGuardMark(clone: Clone, worktree: string, tasks: Task[]): void {
  const path = guardMarkPath(clone, worktree);
  const guarded = tasks.some((task) => isHandedOffIn(worktree, task));
  if (guarded === existsSync(path)) return;
  ignoring([], () => (guarded ? savePrivateFile(path, '', { durable: false }) : rmSync(path)));
}

/** Brings the marks up to date after a change of ownership. */
export function updateGuardMarks(clone: Clone, board: Board, entries: Entry[]): void {
  const marked = ignoring([], () => readdirSync(guardMarkPath(clone, ''))) ?? [];
  const handedOff = entries.filter(isHandoff).flatMap(({ body }) => body.handoff.worktree ?? []);
  for (const worktree of new Set([...marked, ...handedOff])) setGuardMark(clone, worktree, board.tasksIn(worktree));
}
