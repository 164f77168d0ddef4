import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { LIMITS } from '../../limits.js';
import { asHolder, assertTtl, expiry, type HolderRequest, lifecycle, taskReply } from '../task-write.js';

export interface RenewRequest extends HolderRequest {
  /** From now. Defaults to the length that the claim last had. */
  ttlMs?: number;
}

export async function renew(context: Context, request: RenewRequest = {}): Promise<TaskWriteReply> {
  assertTtl(request.ttlMs);
  const written = await transact(context, {
    verb: 'renew',
    request,
    ownership: true,
    decide: (input) => {
      const { task, claim } = asHolder(input, 'renew', request);
      const ttlMs =
        request.ttlMs ?? Math.min(Date.parse(claim.expiresAt) - Date.parse(claim.renewedAt), LIMITS.claimMs);
      const body = { ...lifecycle(task, request), expiresAt: expiry(input.time, ttlMs) };
      return [{ type: 'renew', subject: task.uid, preconditions: { claim: claim.id }, body }];
    },
  });
  return taskReply(context, written);
}
