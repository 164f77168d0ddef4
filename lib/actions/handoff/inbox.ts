import type { InboxReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { toSummaryView } from '../../views/task-view.js';
import { waitsFor } from '../find-task.js';

export interface InboxRequest {
  /** Include handoffs that wait for other agents. */
  all?: boolean;
}

/** The handoffs that the caller may resume. */
export async function inbox(context: Context, request: InboxRequest = {}): Promise<InboxReply> {
  const { board } = await readSnapshot(context);
  const tasks = [...board.queue('waiting')].filter((task) => request.all || waitsFor(task, context.agent));
  return { tasks: tasks.map((task) => toSummaryView(task, context.now())), total: tasks.length };
}
