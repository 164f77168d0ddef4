// Keeps the open tasks that can start apart from those that wait, so that the queue costs the same in a store of any size.
//
//     ready/PRIORITY/CREATED/POSITION  TaskSummary, for an open task that waits for nothing and is no goal
//     count/ready                      how many of those there are
//     under/PARENT                     how many of those are children of one task, with that task's identity
//     deferred/UNTIL/UID               TaskSummary, for one of those that was put off
//     count/before/UID                 how many unfinished dependencies and children a task has
import { type Board, type Draft, ordinal, type TaskOutline } from './board.js';
import { hasEnded, type Task, type TaskSummary } from './state.js';

const READY_COUNT = 'count/ready';

export function clearOpenTasks(board: Board): Iterable<TaskSummary> {
  return board.readAll('ready/');
}

export function countClearOpenTasks(board: Board): number {
  return countAt(board, READY_COUNT);
}

export function clearChildrenByParent(board: Board): Iterable<{ parent: string; count: number }> {
  return board.readAll('under/');
}

export function clearDeferredTasks(board: Board): Iterable<TaskSummary> {
  return board.readAll('deferred/');
}

export function waitsForNothing(board: Board, uid: string): boolean {
  return countAt(board, waitKey(uid)) === 0;
}

/** Updates the index after a task is saved. The task's own rows must already be written. */
export function indexReadiness(board: Draft, before: Task | undefined, task: Task): void {
  const was = before?.definition.after ?? [];
  const is = task.definition.after;
  const unfinished = (uids: string[]): number => board.tasks(new Set(uids)).filter((other) => !hasEnded(other)).length;
  if (was.join() !== is.join()) addTo(board, waitKey(task.uid), unfinished(is) - unfinished(was));
  if (before && readyKey(before) !== readyKey(task)) setRow(board, readyKey(before), undefined);
  refresh(board, task);

  const oldParent = before && parentHeldUpBy(before);
  const newParent = parentHeldUpBy(task);
  if (oldParent !== newParent) {
    if (oldParent) holdUp(board, oldParent, -1);
    if (newParent) holdUp(board, newParent, 1);
  }
  if (before && hasEnded(before) !== hasEnded(task)) {
    for (const uid of task.dependents) holdUp(board, uid, hasEnded(task) ? -1 : 1);
  }
}

function parentHeldUpBy(task: Task): string | null {
  return hasEnded(task) ? null : task.definition.parent;
}

function holdUp(board: Draft, uid: string, change: number): void {
  addTo(board, waitKey(uid), change);
  refresh(board, board.outline(uid) as TaskOutline);
}

function refresh(board: Draft, task: TaskOutline): void {
  const ready = task.state === 'open' && !task.goal && waitsForNothing(board, task.uid);
  setRow(board, readyKey(task), ready ? board.read(`queue/open/${orderOf(task)}`) : undefined);
}

function setRow(board: Draft, key: string, summary: TaskSummary | undefined): void {
  const earlier = board.read<TaskSummary>(key);
  if (earlier) count(board, earlier, -1);
  if (summary) count(board, summary, 1);
  if (summary) board.write(key, summary);
  else if (earlier) board.remove(key);
}

function count(board: Draft, summary: TaskSummary, change: 1 | -1): void {
  const { uid, parent, deferredUntil } = summary;
  const put = (key: string, value: unknown): void => (value ? board.write(key, value) : board.remove(key));
  addTo(board, READY_COUNT, change);
  if (deferredUntil) put(`deferred/${deferredUntil}/${uid}`, change > 0 && summary);
  if (!parent) return;
  const total = (board.read<{ count: number }>(`under/${parent}`)?.count ?? 0) + change;
  put(`under/${parent}`, total > 0 && { parent, count: total });
}

function addTo(board: Draft, key: string, change: number): void {
  if (change !== 0) board.write(key, countAt(board, key) + change);
}

function countAt(board: Board, key: string): number {
  return board.read<number>(key) ?? 0;
}

function waitKey(uid: string): string {
  return `count/before/${uid}`;
}

function readyKey(task: TaskOutline): string {
  return `ready/${orderOf(task)}`;
}

/** Keys sort as in the board's queue of open tasks: by priority, then age. */
function orderOf({ definition, createdAt, position }: TaskOutline): string {
  return `${definition.priority}/${createdAt}/${ordinal(position)}`;
}
