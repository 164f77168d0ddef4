// Which tasks `run --stack` may start before their dependencies have landed.
import type { Board } from '../model/board.js';
import { Delays } from '../model/delays.js';
import { summarize } from '../model/indexes.js';
import { stackFor } from '../model/stack.js';
import { submittedTasks } from '../model/stage.js';
import { hasExpired, type Task, type TaskSummary } from '../model/state.js';
import { listOf } from '../views/text.js';

/** The dependents of submitted work that nobody is at, and that only their dependencies keep from the queue. */
export function stackableTasks(board: Board, time: string, mustWait: (lower: Task) => boolean): TaskSummary[] {
  const delays = new Delays(board, time);
  return board
    .tasks(new Set(submittedTasks(board).flatMap(({ dependents }) => dependents)))
    .filter(({ state, claim }) => state === 'open' || (claim !== null && hasExpired(claim, time)))
    .filter((task) => stackFor(board, task, mustWait) !== undefined)
    .map(summarize)
    .filter((task) => task.stage === null && !delays.on(task));
}

/** An abandoned dependency frees a task that has not begun. One that was built on it goes on only if a person says so. */
export function abandonedQuestion(abandoned: Task[]): string | undefined {
  if (abandoned.length === 0) return undefined;
  const names = listOf(abandoned.map(({ name }) => `'${name}'`));
  return `Its work was built on that of ${names}, which has been abandoned. How should it go on without that?`;
}
