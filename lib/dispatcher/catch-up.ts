import { includedAmong } from '../checkouts/include.js';
import { commitAll, mergeIn } from '../git/commit-work.js';
import { isAncestor } from '../git/history.js';
import { hasConflicts } from '../git/work-snapshot.js';
import type { Context } from '../ledger/context.js';
import type { Target } from '../project/target.js';
import { observe } from '../workspace/observe.js';
import type { HeldTask } from './held-task.js';

/** Merges the target into earlier work, and returns the paths that it left in conflict. */
export async function catchUp(
  holder: Context,
  { task, place }: HeldTask,
  target: Target,
  markConflicts: boolean,
): Promise<string[]> {
  const { repository } = holder;
  const { git } = repository;
  if (await isAncestor(git, target.commit, 'HEAD')) return [];
  const { fingerprint, changes } = await observe(holder);
  const { branch, dirty, content } = fingerprint;
  // The agent was in the middle of a rebase or a merge, which is its own to finish.
  if (!branch || branch === target.branch || !content || (await hasConflicts(git))) return [];
  if (dirty && (await includedAmong(repository, () => changes.map(({ path }) => path))).length > 0) return [];
  if (dirty) await commitAll(repository, `Work in progress on ${task.name}`);
  const conflicts = await mergeIn(repository, target, markConflicts);
  await place.updateSubmodules();
  return conflicts;
}
