import { isDispatched } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import type { Workplace } from './workplace.js';

/** A task that a run in this clone has claimed, with the worktree that the claim names. */
export interface HeldTask {
  task: Task;
  place: Workplace;
}

export function heldTasksOf(board: Board, places: Workplace[]): HeldTask[] {
  return places.flatMap((place) => {
    const task = board.task(place.mark.task);
    return task && task.claim?.holder.worktree === place.id && isDispatched(board, task) ? { task, place } : [];
  });
}
