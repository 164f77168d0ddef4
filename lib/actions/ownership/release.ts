import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { asHolder, type HolderRequest, lifecycle, taskReply } from '../task-write.js';

export async function release(context: Context, request: HolderRequest = {}): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb: 'release',
    request,
    ownership: true,
    decide: (input) => {
      const { task, claim } = asHolder(input, 'release', request);
      return [
        { type: 'release', subject: task.uid, preconditions: { claim: claim.id }, body: lifecycle(task, request) },
      ];
    },
  });
  return taskReply(context, written);
}
