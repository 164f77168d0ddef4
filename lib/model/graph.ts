// A task waits for its dependencies and for its children.
import { refused } from '../errors.js';
import type { Board, TaskOutline } from './board.js';
import { hasEnded, type Task } from './state.js';

/** The dependencies and children that keep a task from being done. */
export function unfinishedBefore(board: Board, task: Task): Task[] {
  return board.tasks(new Set(waitsFor(task))).filter((other) => !hasEnded(other));
}

/** The unfinished tasks for which `task`, now ended, was the last thing in the way. */
export function unblockedBy(board: Board, task: Task): Task[] {
  return board
    .tasks(new Set(waitedForBy(task)))
    .filter((other) => !hasEnded(other) && unfinishedBefore(board, other).length === 0);
}

/**
 * Refuses a new or edited task, not yet saved, that would come to wait for itself. The search follows those that wait
 * for the task, of which a new one has at most its parent, so adding to a long chain stays cheap.
 */
export function assertAcyclic(board: Board, task: Task): void {
  const prerequisites = new Set(waitsFor(task));
  if (prerequisites.size === 0 && task.definition.parent !== task.uid) return;
  const reachedFrom = new Map<string, TaskOutline>();
  const pending: TaskOutline[] = [task];
  for (const current of pending) {
    if (prerequisites.has(current.uid) || (current === task && task.definition.parent === task.uid)) {
      const names = [task.name];
      for (let step: TaskOutline | undefined = current; step; step = reachedFrom.get(step.uid)) names.push(step.name);
      throw refused('cycle', `tasks would wait for each other: ${names.join(' -> ')}`, { data: { cycle: names } });
    }
    for (const uid of waitedForBy(current)) {
      if (uid === task.uid || reachedFrom.has(uid)) continue;
      reachedFrom.set(uid, current);
      pending.push(board.outline(uid) as TaskOutline);
    }
  }
}

/** All that a task builds on, finished or not: its parts, and the dependencies of it and of each task above it. */
export function prerequisitesOf(board: Board, task: Task): string[] {
  const uids = waitsFor(task);
  for (let above = task.definition.parent; above; ) {
    const { after, parent } = board.requireTask(above).definition;
    uids.push(...after);
    above = parent;
  }
  return uids;
}

function waitsFor(task: Task): string[] {
  return [...task.definition.after, ...task.children];
}

export function waitedForBy({ dependents, definition: { parent } }: TaskOutline): string[] {
  return parent ? [...dependents, parent] : dependents;
}
