import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { findTask } from '../find-task.js';
import { lifecycle, type TaskRequest, taskReply } from '../task-write.js';

export interface ReopenRequest extends TaskRequest {
  task: string;
}

export async function reopen(context: Context, request: ReopenRequest): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb: 'reopen',
    request,
    ownership: true,
    decide: ({ board }) => {
      const task = findTask(board, request.task);
      return [
        {
          type: 'reopen',
          subject: task.uid,
          preconditions: { ownership: task.ownership },
          body: lifecycle(task, request),
        },
      ];
    },
  });
  return taskReply(context, written);
}
