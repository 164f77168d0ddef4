import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { findHeld } from '../find-task.js';
import { type HolderRequest, holderOrAnyone, requireText, taskReply } from '../task-write.js';

export interface AbandonRequest extends HolderRequest {
  reason: string;
}

/** Ends a task unfinished. While it is claimed, only its holder may. */
export async function abandon(context: Context, request: AbandonRequest): Promise<TaskWriteReply> {
  const reason = requireText('reason', request.reason);
  const written = await transact(context, {
    verb: 'abandon',
    request,
    ownership: true,
    decide: (scene) => {
      const task = findHeld(scene.board, scene.caller, request);
      const preconditions = holderOrAnyone(scene, task, 'abandon', request);
      return [{ type: 'abandon', subject: task.uid, preconditions, body: { reason, spec: task.definition.spec } }];
    },
  });
  return taskReply(context, written);
}
