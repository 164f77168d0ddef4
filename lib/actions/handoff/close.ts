import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { lifecycle, type TaskRequest, taskReply } from '../task-write.js';
import { findHandoff } from './find-handoff.js';

/**
 * Withdraws a waiting handoff, leaving its task open, or closes a resumed one, leaving its claim. Anyone may, on the
 * record: it is the way out when neither the sender nor the receiver is coming back.
 */
export async function close(context: Context, request: TaskRequest = {}): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb: 'close',
    request,
    ownership: true,
    decide: ({ board, caller }) => {
      const { task, entry } = findHandoff(board, caller, request.task);
      const preconditions = { ownership: task.ownership, handoff: entry.id };
      return [{ type: 'close', subject: task.uid, preconditions, body: lifecycle(task, request) }];
    },
  });
  return taskReply(context, written);
}
