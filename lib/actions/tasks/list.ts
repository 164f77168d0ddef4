import type { ListReply, Stage, TaskState, TaskSummaryView } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import type { Board } from '../../model/board.js';
import { costOf } from '../../model/cost.js';
import { Delays } from '../../model/delays.js';
import { summarize } from '../../model/indexes.js';
import { hasLabels } from '../../model/ready.js';
import { searchTasks } from '../../model/search.js';
import { ALL_STATES, hasEnded, type TaskSummary, UNFINISHED_STATES } from '../../model/state.js';
import { toSummaryView } from '../../views/task-view.js';
import { waitsOf } from '../../views/waits.js';
import { findTask } from '../find-task.js';

export const DEFAULT_LIMIT = 50;

export interface ListRequest {
  /** Include tasks that have ended. */
  all?: boolean;
  states?: TaskState[];
  /** Only tasks that have all of these. */
  labels?: string[];
  /** Only the children of this task. */
  parent?: string;
  /** Only tasks that this agent holds or has held, or that are handed off to it. */
  agent?: string;
  stage?: Stage;
  /** Text to find, in any case, in the name, title, body, notes, handoffs, results or reasons. */
  search?: string;
  /** 0 gives all. */
  limit?: number;
}

export async function list(context: Context, request: ListRequest = {}): Promise<ListReply> {
  const { board } = await readSnapshot(context);
  const { all, stage } = request;
  const limit = (request.limit ?? DEFAULT_LIMIT) || Number.POSITIVE_INFINITY;
  const wanted = request.states ?? (all || stage === 'landed' ? ALL_STATES : UNFINISHED_STATES);
  const states = ALL_STATES.filter((state) => wanted.includes(state));
  const matches = request.search === undefined ? undefined : searchTasks(board, request.search);
  const filters = filtersOf(board, request, matches);
  const found: TaskSummary[] = [];
  for (const state of states) {
    for (const task of board.queue(state)) {
      // The store counts tasks by state, so without a filter the rest need not be read.
      if (filters.length === 0 && found.length >= limit) break;
      if (filters.every((passes) => passes(task))) found.push(task);
    }
  }
  const { counts } = board.store;
  const total = filters.length > 0 ? found.length : states.reduce((sum, state) => sum + counts[state], 0);
  const now = context.now();
  const delays = new Delays(board, now.toISOString());
  const view = (task: TaskSummary): TaskSummaryView => ({
    ...toSummaryView(task, now),
    ...waitsOf(board, delays, task),
    costUsd: costOf(board, task),
    ...(matches?.get(task.uid) && { match: matches.get(task.uid) }),
  });
  const reply = { tasks: found.slice(0, limit).map(view), total };
  if (!matches || wanted !== UNFINISHED_STATES) return reply;
  const ended = board
    .tasks([...matches.keys()].filter(Boolean))
    .filter(hasEnded)
    .map(summarize);
  return { ...reply, ended: ended.filter((task) => filters.every((passes) => passes(task))).length };
}

function filtersOf(
  board: Board,
  { labels = [], parent, agent, stage }: ListRequest,
  matches: Map<string, string> | undefined,
): ((task: TaskSummary) => boolean)[] {
  const above = parent === undefined ? undefined : findTask(board, parent).uid;
  const involves = ({ uid, state, claim, handoff }: TaskSummary): boolean =>
    claim?.holder.agent === agent ||
    (state === 'waiting' && handoff?.to === agent) ||
    board.requireTask(uid).runs.some(({ holder, outcome }) => holder.agent === agent && outcome !== 'set-aside');
  return [
    labels.length > 0 && ((task: TaskSummary) => hasLabels(task, labels)),
    above !== undefined && ((task: TaskSummary) => task.parent === above),
    stage !== undefined && ((task: TaskSummary) => task.stage === stage),
    matches !== undefined && (({ uid }: TaskSummary) => matches.has(uid)),
    agent !== undefined && involves,
  ].filter((filter) => filter !== false);
}
