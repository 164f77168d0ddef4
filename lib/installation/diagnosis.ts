// `reconcile` and `doctor` look at every part of the program, so they are put together here, above all of them.

import { judgeWorktree } from '../actions/worktrees/destination.js';
import { judgeStart } from '../actions/worktrees/start.js';
import { agentChecks } from '../agents/setup/doctor-checks.js';
import type { DoctorReply, ReconcileReply } from '../generated/types.js';
import { hostChecks } from '../landing/pull-requests/readiness.js';
import type { Context } from '../ledger/context.js';
import { RELAY_JUDGES } from '../relay/reconcile.js';
import { sandboxCheck } from '../sandbox/describe.js';
import { doctor as checkStore, type DoctorRequest } from '../upkeep/doctor.js';
import { type Judge, reconcile as judgeIntents, type ReconcileRequest } from '../upkeep/reconcile.js';

const JUDGES: Record<string, Judge> = { worktree: judgeWorktree, start: judgeStart, ...RELAY_JUDGES };

/** Finds out what became of operations whose outcome was unknown. It never repeats one. */
export function reconcile(context: Context, request: ReconcileRequest = {}): Promise<ReconcileReply> {
  return judgeIntents(context, request, JUDGES);
}

export async function doctor(context: Context, request: DoctorRequest = {}): Promise<DoctorReply> {
  const { checks } = await checkStore(context, request, JUDGES);
  return {
    checks: [...checks, ...(await hostChecks(context)), await sandboxCheck(context), ...(await agentChecks(context))],
  };
}
