// The parts into which a run's agents have split a task.
import type { Board } from './board.js';
import { tasksAbove, tasksBelow } from './goals.js';
import type { Task } from './state.js';

export function isPart(board: Board, { uid }: Task): boolean {
  return board.entry(uid)?.annotations?.part !== undefined;
}

/** The task that a person gave, which is this one or lies above it, and then its parts and theirs. */
export function familyOf(board: Board, task: Task): [Task, ...Task[]] {
  const line = isPart(board, task) ? [task, ...tasksAbove(board, task)] : [task];
  const given = line.find((each) => !isPart(board, each)) ?? (line.at(-1) as Task);
  return [given, ...(given.goal ? [] : tasksBelow(board, given).filter((each) => isPart(board, each)))];
}
