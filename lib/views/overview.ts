// The board that every view shows: which tasks stand where.
import type { Stage, TaskState } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { Delays } from '../model/delays.js';
import type { TaskSummary } from '../model/state.js';
import { plural } from './text.js';

export const COLUMNS = {
  claimed: 'Claimed',
  waiting: 'Handed off or submitted',
  blocked: 'Blocked',
  ready: 'Ready',
  finished: 'Just finished',
} as const;

export const STAGES: Record<Stage, string> = {
  proposed: 'proposed',
  review: 'in review',
  queued: 'queued to land',
  'pull-request': 'pull request',
  landing: 'landing',
  returned: 'sent back',
  landed: 'landed',
};

export type ColumnName = keyof typeof COLUMNS;

export interface Column {
  tasks: TaskSummary[];
  total: number;
}

export type Overview = Record<ColumnName, Column>;

/** It reads at most `rows` tasks of each kind, and no clock: a claim that has expired is still shown as a claim. */
export function overviewOf(board: Board, rows: number, time: string = latestTime(board)): Overview {
  const delays = new Delays(board, time);
  const { counts } = board.store;
  const column = (state: TaskState): Column => ({
    tasks: counts[state] > 0 ? first(board.queue(state), rows) : [],
    total: counts[state],
  });
  const ended = [...column('done').tasks, ...column('abandoned').tasks];
  ended.sort((one, other) => Date.parse(other.updatedAt) - Date.parse(one.updatedAt));
  return {
    claimed: column('claimed'),
    waiting: column('waiting'),
    blocked: column('blocked'),
    ready: { tasks: first(delays.freeTasks(), rows), total: delays.countFree() },
    finished: { tasks: ended.slice(0, rows), total: counts.done + counts.abandoned },
  };
}

export function columnsOf<Value>(overview: Record<ColumnName, Value>): [ColumnName, Value][] {
  return (Object.keys(COLUMNS) as ColumnName[]).map((name) => [name, overview[name]]);
}

/** The line that counts the open tasks that are not ready, for a view that does not list them. */
export function heldUpLine(count: number): string | false {
  return count > 0 && `${plural(count, 'open task')} cannot start until others end.`;
}

export function first<Item>(items: Iterable<Item>, count: number): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (taken.push(item) >= count) break;
  return taken;
}

export function countsLine({ counts }: Pick<Board['store'], 'counts'>): string {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  return present.map(([state, count]) => `${count} ${state}`).join(', ');
}

/** Work in hand first, and ended tasks last. */
export function* everyTask(board: Board): Iterable<TaskSummary> {
  for (const state of ['claimed', 'waiting', 'blocked', 'open', 'done', 'abandoned'] as const)
    yield* board.queue(state);
}

function latestTime(board: Board): string {
  return board.entryAt(board.store.size)?.time ?? '';
}
