import type { RedirectStatement, TaskWriteReply } from '../../generated/types.js';
import { assertWorkerName } from '../../ledger/admission.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import type { HandoffState, Task } from '../../model/state.js';
import { lifecycle, type TaskRequest, taskReply } from '../task-write.js';
import { findHandoff } from './find-handoff.js';

export interface RedirectRequest extends TaskRequest {
  /** Without it, anyone may resume the handoff. */
  to?: string;
}

/** Changes who a waiting handoff is for. All else in it stays as it was signed. */
export async function redirect(context: Context, request: RedirectRequest): Promise<TaskWriteReply> {
  if (request.to !== undefined) assertWorkerName('the receiver (--to)', request.to);
  const written = await transact(context, {
    verb: 'redirect',
    request,
    ownership: true,
    decide: ({ board, caller }) => {
      const { task, entry } = findHandoff(board, caller, request.task);
      return [redirectStatement(task, request, entry.id)];
    },
  });
  return taskReply(context, written);
}

export function redirectStatement(
  task: Task,
  request: RedirectRequest,
  handoff: string = (task.handoff as HandoffState).id,
): RedirectStatement {
  const preconditions = { ownership: task.ownership, handoff };
  return {
    type: 'redirect',
    subject: task.uid,
    preconditions,
    body: { ...lifecycle(task, request), to: request.to ?? null },
  };
}
