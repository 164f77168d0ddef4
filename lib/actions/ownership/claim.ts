import type { ClaimedReply, ClaimStatement } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { transact, type Written } from '../../ledger/transaction.js';
import { unfinishedBefore } from '../../model/graph.js';
import { stageOf } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { policyOrWarn } from '../../project/policy.js';
import { assertBudget } from '../../views/budget.js';
import { claimReply } from '../briefing.js';
import { findTask } from '../find-task.js';
import { assertTtl, expiry, lifecycle, requireText, type TaskRequest, writtenTask } from '../task-write.js';
import { skewedExpiry, warnOfClocks } from './expired-claim.js';
import { assertNotAsking, assertNotSubmitted } from './own-gate.js';

export interface ClaimRequest extends TaskRequest {
  task: string;
  ttlMs?: number;
  /** Displace a live claim. It needs a reason. */
  takeover?: boolean;
  /** The most bytes that the brief may take. */
  budget?: number;
}

export async function claim(context: Context, request: ClaimRequest): Promise<ClaimedReply> {
  assertTtl(request.ttlMs);
  assertBudget(request.budget);
  if (request.takeover) requireText('the reason for a takeover (--reason)', request.reason);
  const [branch, policy] = await Promise.all([readBranch(context.repository.git), policyOrWarn(context)]);
  const written = await transact(context, {
    verb: 'claim',
    request,
    ownership: true,
    decide: async (input) => {
      const task = findTask(input.board, request.task);
      const skewed = request.takeover ? undefined : skewedExpiry(input, task);
      if (skewed) throw skewed;
      assertNotSubmitted(task, 'claim');
      await assertNotAsking(context, task, 'claim');
      return claimSteps(task, input.time, branch, request);
    },
  });
  warnOfClocks(context, written);
  warnIfHeldUp(context, written);
  return claimReply(context, written, policy, request.budget);
}

/** A task that was sent back can be claimed from anywhere, not only resumed: its brief says where the work lies. */
export function claimSteps(
  task: Task,
  time: string,
  branch: string | null,
  request: Omit<ClaimRequest, 'task'>,
): Step[] {
  if (stageOf(task) !== 'returned' || !task.handoff) return [claimStatement(task, time, branch, request)];
  const preconditions = { ownership: task.ownership, handoff: task.handoff.id };
  return [
    { type: 'close', subject: task.uid, preconditions, body: lifecycle(task, {}) },
    (_, next) => claimStatement(next.requireTask(task.uid), time, branch, request),
  ];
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
