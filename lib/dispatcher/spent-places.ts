// The worktrees that no later attempt will go on in.
import { latestWorktree } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { hasEnded } from '../model/state.js';
import type { Workplace } from './workplace.js';

export function spentPlaces(board: Board, places: Workplace[]): Workplace[] {
  return places.filter(({ id, mark, exists }) => {
    const task = board.task(mark.task);
    if (!task || hasEnded(task)) return true;
    if (task.claim?.holder.worktree === id) return false;
    return mark.state === 'empty' || !exists || id !== latestWorktree(board.effectiveHistory(task.uid));
  });
}

/** A worktree that holds unsaved work is not removed, so a run tries each only once until its task changes hands. */
export class SpentPlaces {
  private readonly tried = new Set<string>();

  tasksToTidy(board: Board, places: Workplace[]): string[] {
    const untried = spentPlaces(board, places).filter((place) => !this.tried.has(keyOf(board, place)));
    return untried.map(({ mark }) => mark.task);
  }

  noteTidied(board: Board, places: Workplace[], task: string): void {
    for (const place of spentPlaces(board, places)) if (place.mark.task === task) this.tried.add(keyOf(board, place));
  }
}

function keyOf(board: Board, { path, mark }: Workplace): string {
  return `${path} ${board.task(mark.task)?.ownership}`;
}
