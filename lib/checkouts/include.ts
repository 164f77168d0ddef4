// Keeps the files that `.worktreeinclude` names, which are this machine's own, out of shared work.
import { invalid } from '../errors.js';
import { type Repository, requireWorktree } from '../git/repository.js';
import { findIncluded, INCLUDE_FILE } from '../project/include.js';
import { oneLine } from '../views/text.js';

/** Those of some paths that are this machine's own files, and copied into its worktrees. */
export async function includedAmong(
  worktree: Repository,
  paths: () => Promise<string[]> | string[],
): Promise<string[]> {
  const included = await findIncluded(worktree, requireWorktree(worktree));
  const own = new Set(included.paths);
  return own.size > 0 ? [...new Set(await paths())].filter((path) => own.has(path)) : [];
}

/** A change to .gitignore can expose such a file, and then `git add` takes it. */
export async function assertNoneIncluded(worktree: Repository, paths: () => Promise<string[]>): Promise<void> {
  const [path] = await includedAmong(worktree, paths);
  if (path === undefined) return;
  throw invalid('likely-secret', `cannot carry '${oneLine(path)}': ${INCLUDE_FILE} names it as this machine's own`, {
    data: { field: path, kind: 'a private file' },
    hint: "have git ignore it, and take it out of the index and any unpushed commit; to share it, add '--allow-secret'",
  });
}
