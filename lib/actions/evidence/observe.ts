import { requireWorktree } from '../../git/repository.js';
import type { Context } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import { observeWorkspace, type Workspace } from '../../workspace/fingerprint.js';

/** The caller's worktree as it is now. Unknown content is recorded as unknown, with a warning. */
export async function observe(
  { repository, warn }: Pick<Context, 'repository' | 'warn'>,
  { remembers = true } = {},
): Promise<Workspace> {
  requireWorktree(repository);
  const workspace = await observeWorkspace(repository, { remembers });
  if (workspace.problem) warn(`the content of the working files is unknown: ${workspace.problem}`);
  return workspace;
}

/** The precondition of evidence: the claim under which it was begun, if that has lasted, and otherwise none. */
export function claimIfItLasted(board: Board, uid: string, claim: string): { claim?: string } {
  return (board.task(uid) as Task).claim?.id === claim ? { claim } : {};
}
