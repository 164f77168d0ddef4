import type { InspectReply } from '../../generated/types.js';
import { type Context, callerOf } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { withAllReports } from '../../ledger/sync/attachments.js';
import { briefText } from '../../views/brief.js';
import { toTaskView } from '../../views/task-view.js';
import { backgroundOf } from '../briefing.js';
import { examineHandoff } from './examine.js';
import { findHandoff } from './find-handoff.js';

export interface InspectRequest {
  task?: string;
  /** The most bytes that the brief may take. */
  budget?: number;
}

/** Checks a handoff and gives its brief. It writes nothing, not even to the cache, but a new clone first fetches the reports. */
export async function inspect(context: Context, request: InspectRequest = {}): Promise<InspectReply> {
  const snapshot = await readSnapshot(context, { writeNothing: true });
  const found = findHandoff(snapshot.board, callerOf(context), request.task);
  const handoff = await examineHandoff(context, await withAllReports(context, snapshot), found);
  const task = toTaskView(snapshot.board, found.task, context.now());
  const background = await backgroundOf(context, snapshot.board, found.task);
  return { task, handoff, brief: briefText(task, handoff, request.budget, background) };
}
