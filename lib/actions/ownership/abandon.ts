import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { hasEnded } from '../../model/state.js';
import { listOf } from '../../views/text.js';
import { findHeld } from '../find-task.js';
import { type HolderRequest, holderOrAnyone, requireText, taskReply, writtenTask } from '../task-write.js';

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
    decide: (input) => {
      const task = findHeld(input.board, input.caller, request);
      const preconditions = holderOrAnyone(input, task, 'abandon', request);
      return [{ type: 'abandon', subject: task.uid, preconditions, body: { reason, spec: task.definition.spec } }];
    },
  });
  const family = new Set(writtenTask(written).children);
  for (const uid of family) for (const child of written.board.task(uid)?.children ?? []) family.add(child);
  const left = written.board
    .tasks(family)
    .filter((task) => !hasEnded(task))
    .map(({ name }) => name);
  if (left.length > 0)
    context.warn(
      `these parts of it are no longer offered, and stay until each is abandoned or given another parent: ${listOf(left, 50)}`,
    );
  return taskReply(context, written);
}
