import { dirname, join } from 'node:path';
import { type Repository, requireWorktree } from '../git/repository.js';
import { locateWorktrees } from '../git/worktrees.js';
import { followLinks, isWithin } from '../launcher/paths.js';
import type { SandboxTerms } from '../sandbox/confine.js';

/** A hook's sandbox also shows the hook, and the person's checkout, where hook managers keep their programs. */
export async function termsForHook(
  terms: SandboxTerms,
  worktree: Repository,
  folder: string | undefined,
  event: string,
): Promise<SandboxTerms> {
  const main = (await locateWorktrees(worktree)).find((each) => each.main)?.path;
  // A link in the worktree is the worker's, and must not decide what is shown.
  const isPersons = folder !== undefined && !isWithin(folder, requireWorktree(worktree));
  const hooks = isPersons ? [folder, dirname(followLinks(join(folder, event)))] : [];
  const isBare = main === undefined || main === worktree.commonDir;
  return { ...terms, readable: [...hooks, ...(isBare ? [] : [main])] };
}
