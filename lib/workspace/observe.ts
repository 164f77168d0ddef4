import { type Repository, requireWorktree } from '../git/repository.js';
import { observeWorkspace, type Workspace } from './fingerprint.js';

/** The caller's worktree as it is now. Unknown content is recorded as unknown, with a warning. */
export async function observe(
  { repository, warn }: { repository: Repository; warn(message: string): void },
  { remembers = true } = {},
): Promise<Workspace> {
  requireWorktree(repository);
  const workspace = await observeWorkspace(repository, { remembers });
  if (workspace.problem) warn(`the content of the working files is unknown: ${workspace.problem}`);
  return workspace;
}
