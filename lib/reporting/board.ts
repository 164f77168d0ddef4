import type { BoardColumn, BoardReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { type Column, overviewOf } from '../views/overview.js';
import { toQueuedView } from '../views/task-view.js';

export interface BoardRequest {
  /** The most tasks in each part of the board. 0 is all. */
  limit?: number;
}

const TERMINAL_ROWS = 10;

export async function board(context: Context, { limit = TERMINAL_ROWS }: BoardRequest = {}): Promise<BoardReply> {
  return replyFor((await readSnapshot(context)).board, limit, context.now());
}

function replyFor(board: Board, limit: number, now: Date): BoardReply {
  const { claimed, waiting, blocked, ready, finished } = overviewOf(board, limit || Infinity, now.toISOString());
  const view = ({ tasks, total }: Column): BoardColumn => ({
    tasks: tasks.map((task) => toQueuedView(board, task, now)),
    total,
  });
  return {
    store: board.store.id,
    counts: board.store.counts,
    claimed: view(claimed),
    waiting: view(waiting),
    blocked: view(blocked),
    ready: view(ready),
    finished: view(finished),
    html: null,
  };
}
