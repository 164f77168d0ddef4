import type { ClaimStatement, TaskWriteReply } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import type { Context } from '../../ledger/context.js';
import { transact, type Written } from '../../ledger/transaction.js';
import { unfinishedBefore } from '../../model/graph.js';
import type { Task } from '../../model/state.js';
import { findTask } from '../find-task.js';
import { assertTtl, expiry, lifecycle, requireText, type TaskRequest, taskReply, writtenTask } from '../task-write.js';
import { skewedExpiry, warnOfClocks } from './expired-claim.js';

export interface ClaimRequest extends TaskRequest {
  task: string;
  ttlMs?: number;
  /** Displace a live claim. It needs a reason. */
  takeover?: boolean;
}

export async function claim(context: Context, request: ClaimRequest): Promise<TaskWriteReply> {
  assertTtl(request.ttlMs);
  if (request.takeover) requireText('the reason for a takeover (--reason)', request.reason);
  const branch = await readBranch(context.repository.git);
  const written = await transact(context, {
    verb: 'claim',
    request,
    ownership: true,
    decide: (scene) => {
      const task = findTask(scene.board, request.task);
      const skewed = request.takeover ? undefined : skewedExpiry(scene, task);
      if (skewed) throw skewed;
      return [claimStatement(task, scene.time, branch, request)];
    },
  });
  warnOfClocks(context, written);
  warnIfHeldUp(context, written);
  return taskReply(context, written);
}

export function warnIfHeldUp(context: Context, written: Written): void {
  const task = writtenTask(written);
  const unfinished = unfinishedBefore(written.board, task).map(({ name }) => name);
  if (unfinished.length > 0) context.warn(`'${task.name}' cannot be done before: ${unfinished.join(', ')}`);
}

export function claimStatement(
  task: Task,
  time: string,
  branch: string | null,
  request: Omit<ClaimRequest, 'task'> = {},
): ClaimStatement {
  const takeover = request.takeover === true && task.claim !== null;
  return {
    type: 'claim',
    subject: task.uid,
    preconditions: { ownership: task.ownership },
    body: {
      ...lifecycle(task, request),
      generation: task.generation + 1,
      expiresAt: expiry(time, request.ttlMs),
      branch,
      takeover,
    },
  };
}
