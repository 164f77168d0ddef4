// A run commits a merge with its conflict markers, for a worker to resolve. Where each commit reaches the target, that one must not.
import type { Work } from '../../gate/whole-change/work.js';
import { commitIndex, isRunsOwn, RUN_TRAILER } from '../../git/commit-work.js';
import { type LoggedCommit, readLog } from '../../git/log.js';
import type { Merge } from '../../git/merge.js';
import type { TaskWorktree } from './task-worktree.js';

const MARKED = ', with conflicts to resolve';

export function mergeMessage(merged: string, { conflicts }: Merge): string {
  return `Merge ${merged}${conflicts.length > 0 ? MARKED : ''}\n\n${RUN_TRAILER}\n`;
}

/** Makes one commit of such a merge and all that follows it, with the worker's words. Returns whether there was one. */
export async function foldResolution({ repository }: TaskWorktree, { git, head, base }: Work): Promise<boolean> {
  const unpushed = await readLog(git, ['--first-parent', head.commit, '--not', base, '--remotes']);
  const at = unpushed.findLastIndex(isMarkedMerge);
  if (at < 0) return false;
  const folded = unpushed.slice(0, at + 1).reverse();
  const [merge, ...later] = folded as [LoggedCommit, ...LoggedCommit[]];
  const parents = [...merge.parents, ...later.flatMap((commit) => commit.parents.slice(1))];
  const words = later.filter((commit) => !isRunsOwn(commit)).map(({ message }) => message.trim());
  const message = [subjectOf(merge).replace(MARKED, ''), ...words, RUN_TRAILER].join('\n\n');
  await commitIndex(repository, { parents: [...new Set(parents)], message: `${message}\n` });
  return true;
}

function isMarkedMerge(commit: LoggedCommit): boolean {
  return commit.parents.length > 1 && isRunsOwn(commit) && subjectOf(commit).endsWith(MARKED);
}

function subjectOf({ message }: LoggedCommit): string {
  return message.split('\n')[0] as string;
}
