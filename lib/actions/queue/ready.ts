import type { ReadyReply } from '../../generated/types.js';
import { type Context, callerOf, worktreeId } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { sharingOf } from '../../ledger/sync/standing.js';
import { tooNew } from '../../ledger/too-new.js';
import { firstReady } from '../../model/ready.js';
import { toSummaryView } from '../../views/task-view.js';
import { DEFAULT_LIMIT } from '../tasks/list.js';

export interface ReadyRequest {
  /** Only tasks that have all of these. */
  labels?: string[];
  /** 0 gives all. */
  limit?: number;
}

/** What the caller can start now, as far as this clone knows. It uses no network, so `sharing` says how old that is. */
export async function ready(context: Context, request: ReadyRequest = {}): Promise<ReadyReply> {
  const snapshot = await readSnapshot(context);
  // This program cannot claim in a store of a newer format, so it offers no task there.
  const newer = tooNew(snapshot.board);
  if (newer) throw newer;
  const { labels, limit = DEFAULT_LIMIT } = request;
  const now = context.now();
  const filter = {
    agent: context.agent,
    worktree: worktreeId(context.repository),
    time: now.toISOString(),
    labels,
    keyOf: () => callerOf(context).key,
  };
  const { tasks, total } = firstReady(snapshot.board, filter, limit);
  return { tasks: tasks.map((task) => toSummaryView(task, now)), total, sharing: sharingOf(context, snapshot) };
}
