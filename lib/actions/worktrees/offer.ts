// The handoff that `move` and `delegate` end with.
import type { HandoffContext, HandoffView, OfferStatement, TaskWriteReply } from '../../generated/types.js';
import { assertWorkerName } from '../../ledger/admission.js';
import type { Context } from '../../ledger/context.js';
import type { Written } from '../../ledger/transaction.js';
import { handoffState } from '../../model/rules/handoff.js';
import type { EntryOf, Task } from '../../model/state.js';
import { startLine } from '../../views/start-line.js';
import { toHandoffView } from '../../views/task-view.js';
import { type ContextFields, checkContext } from '../handoff/context.js';
import { type HolderRequest, lifecycle, taskReply, writtenTask } from '../task-write.js';

export interface OfferRequest extends HolderRequest, ContextFields {
  /** The only agent that may resume it. */
  to?: string;
}

/** Checks the receiver and the context of a request, and returns the context. */
export function checkOffer(request: OfferRequest): HandoffContext {
  if (request.to !== undefined) assertWorkerName('the receiver (--to)', request.to);
  return checkContext(request);
}

export function offerStatement(
  task: Task,
  request: OfferRequest,
  offer: Pick<OfferStatement['body'], 'origin' | 'handoff'>,
): OfferStatement {
  return {
    type: 'offer',
    subject: task.uid,
    preconditions: { ownership: task.ownership },
    body: { ...lifecycle(task, request), ...offer },
  };
}

export function offerIn({ entries }: Written): EntryOf<'offer'> {
  return entries.at(-1) as EntryOf<'offer'>;
}

/** The reply names the handoff that this operation left, even when it is repeated after a later handoff. */
export function offerReply(
  context: Context,
  written: Written,
): TaskWriteReply & { handoff: HandoffView; start: string } {
  const entry = offerIn(written);
  const { name, handoff: latest } = writtenTask(written);
  const handoff = toHandoffView(latest?.id === entry.id ? latest : { ...handoffState(entry), status: 'closed' });
  const likelyReceiver = handoff.to ?? (handoff.origin === 'move' ? handoff.from : null);
  return { ...taskReply(context, written), handoff, start: startLine(name, likelyReceiver) };
}
