import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { findHeld } from '../find-task.js';
import { type HolderRequest, holderOrAnyone, requireText, taskReply } from '../task-write.js';

export interface BlockRequest extends HolderRequest {
  reason: string;
  /** It waits for a person's decision. */
  human?: boolean;
}

/** Ends the caller's claim. A task that nobody holds can be blocked by anyone. */
export async function block(context: Context, request: BlockRequest): Promise<TaskWriteReply> {
  const reason = requireText('reason', request.reason);
  const written = await transact(context, {
    verb: 'block',
    request,
    ownership: true,
    decide: (input) => {
      const task = findHeld(input.board, input.caller, request);
      const body = { reason, spec: task.definition.spec, human: request.human === true };
      return [{ type: 'block', subject: task.uid, preconditions: holderOrAnyone(input, task, 'block', request), body }];
    },
  });
  return taskReply(context, written);
}
