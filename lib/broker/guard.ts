// The guard, for a sandbox's hook. The hook reads the event inside, so no path that an agent names is looked at out here.
import { denialText } from '../agents/guard/denial.js';
import { objectionTo } from '../agents/guard/verdict.js';
import { requireWorktree } from '../git/repository.js';
import { type Context, worktreeId } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';

export interface GuardReply {
  denial?: string;
}

/** Whether the agent may still change its worktree. It renews nothing, as the run keeps the claim alive. */
export async function guardOwnWorktree(context: Context): Promise<GuardReply> {
  const { repository, agent } = context;
  const worktree = worktreeId(repository);
  if (!worktree) return {};
  const { board } = await readSnapshot(context, { quiet: true });
  const objection = objectionTo({ agent, sessions: [], worktree, requests: [] }, board, board.tasksIn(worktree));
  return { denial: objection && denialText(objection, requireWorktree(repository), agent) };
}
