import type { ListReply, TaskState } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import type { Board } from '../../model/board.js';
import { hasLabels } from '../../model/ready.js';
import type { Task, TaskSummary } from '../../model/state.js';
import { toSummaryView } from '../../views/task-view.js';

export const DEFAULT_LIMIT = 50;
export const UNFINISHED_STATES: TaskState[] = ['claimed', 'waiting', 'blocked', 'open'];
export const ALL_STATES: TaskState[] = [...UNFINISHED_STATES, 'done', 'abandoned'];

export interface ListRequest {
  /** Include tasks that have ended. */
  all?: boolean;
  states?: TaskState[];
  /** Only tasks that have all of these. */
  labels?: string[];
  /** Text to find, in any case, in the name, title, body or notes. */
  search?: string;
  /** 0 gives all. */
  limit?: number;
}

export async function list(context: Context, request: ListRequest = {}): Promise<ListReply> {
  const { board } = await readSnapshot(context);
  const { labels = [], search } = request;
  const limit = (request.limit ?? DEFAULT_LIMIT) || Number.POSITIVE_INFINITY;
  const states = ALL_STATES.filter((state) =>
    (request.states ?? (request.all ? ALL_STATES : UNFINISHED_STATES)).includes(state),
  );
  const filtered = labels.length > 0 || search !== undefined;
  const found: TaskSummary[] = [];
  for (const state of states) {
    for (const task of board.queue(state)) {
      // The store counts tasks by state, so without a filter the rest need not be read.
      if (!filtered && found.length >= limit) break;
      if (hasLabels(task, labels) && (search === undefined || mentions(board, task, search))) found.push(task);
    }
  }
  const { counts } = board.store;
  const total = filtered ? found.length : states.reduce((sum, state) => sum + counts[state], 0);
  return { tasks: found.slice(0, limit).map((task) => toSummaryView(task, context.now())), total };
}

function mentions(board: Board, { uid, name, title }: TaskSummary, search: string): boolean {
  const needle = search.normalize().toLowerCase();
  const has = (text: string): boolean => text.normalize().toLowerCase().includes(needle);
  return (
    has(name) ||
    has(title) ||
    has((board.task(uid) as Task).definition.body) ||
    board.history(uid).some((entry) => entry.type === 'note' && has(entry.body.text))
  );
}
