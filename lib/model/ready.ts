// What can start now: open or expired tasks with nothing unfinished before them, and handoffs that wait for the caller.

import type { Board } from './board.js';
import { provablyLiveUntil } from './clock-skew.js';
import { Delays } from './delays.js';
import { waitsForNothing } from './ready-index.js';
import { hasExpired, type TaskSummary } from './state.js';

export interface ReadyFilter {
  /** Whose handoffs count, besides those for anyone. Null leaves all handoffs out. */
  agent: string | null;
  /** Where the caller is. A task that was moved to another worktree is not ready there. */
  worktree?: string | null;
  /** The time by which claims have expired. */
  time: string;
  /** Only tasks that have all of these. */
  labels?: string[];
  /** Gives the caller's key. With it, a claim that has expired only because two clocks disagree is left out. */
  keyOf?: () => string;
}

/** By priority and then age. Open tasks are read only as far as the caller goes. */
export function readyTasks(board: Board, filter: ReadyFilter): Iterable<TaskSummary> {
  return amongFree(board, filter, leftByOthers(board, filter));
}

/** The first `limit` of `readyTasks`, or all for 0, and how many there are. Without labels, the rest are not read. */
export function firstReady(board: Board, filter: ReadyFilter, limit: number): { tasks: TaskSummary[]; total: number } {
  const started = leftByOthers(board, filter);
  const tasks: TaskSummary[] = [];
  let total = 0;
  for (const task of amongFree(board, filter, [...started])) {
    if (++total <= limit || limit === 0) tasks.push(task);
    if (total === limit && !filter.labels?.length)
      return { tasks, total: new Delays(board, filter.time).countFree() + started.length };
  }
  return { tasks, total };
}

function* amongFree(board: Board, filter: ReadyFilter, started: TaskSummary[]): Iterable<TaskSummary> {
  for (const task of new Delays(board, filter.time).freeTasks()) {
    if (!hasLabels(task, filter.labels)) continue;
    while (started[0] && byUrgency(started[0], task) <= 0) yield started.shift() as TaskSummary;
    yield task;
  }
  yield* started;
}

export function hasLabels(task: Pick<TaskSummary, 'labels'>, labels: string[] = []): boolean {
  return labels.every((label) => task.labels.includes(label));
}

/**
 * Expired claims and waiting handoffs. These depend on the clock and the caller, so no index can hold them, but there
 * are only as many as there are tasks in progress.
 */
function leftByOthers(board: Board, filter: ReadyFilter): TaskSummary[] {
  const { time, labels } = filter;
  const expired = [...board.queue('claimed')].filter(
    // A landing that was cut short is the next lander's to finish, not a worker's to do again.
    (task) =>
      task.claim && task.stage !== 'landing' && hasExpired(task.claim, time) && waitsForNothing(board, task.uid),
  );
  const handedOff = [...board.queue('waiting')].filter(
    // Delegated work has not begun, so it waits its turn like an open task.
    (task) => isForCaller(task, filter) && (task.handoff?.origin !== 'delegate' || waitsForNothing(board, task.uid)),
  );
  const delays = new Delays(board, time);
  // A parent often blocks, or is handed off, until its delegated child is done. So only these two reasons stop a
  // handoff.
  const isDelayed = (task: TaskSummary): boolean => ['deferred', 'abandoned'].includes(delays.on(task)?.why ?? '');
  const key = expired.length > 0 ? filter.keyOf?.() : undefined;
  const isLive = ({ uid, claim }: TaskSummary): boolean =>
    key !== undefined && claim?.holder.key !== key && !!provablyLiveUntil(board, board.requireTask(uid), key, time);
  return [
    ...handedOff.filter((task) => !isDelayed(task)),
    ...expired.filter((task) => !delays.on(task) && !isLive(task)),
  ]
    .filter((task) => !task.isGoal && hasLabels(task, labels))
    .sort(byUrgency);
}

function isForCaller({ handoff }: TaskSummary, { agent, worktree }: ReadyFilter): boolean {
  if (agent === null || (handoff?.to ?? agent) !== agent) return false;
  return handoff?.origin !== 'move' || worktree === undefined || handoff.worktree === worktree;
}

function byUrgency(one: TaskSummary, other: TaskSummary): number {
  return one.priority - other.priority || Date.parse(one.createdAt) - Date.parse(other.createdAt);
}
