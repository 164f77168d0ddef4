// Operations of git that can stop halfway, such as a rebase at a conflict.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openSandboxes, sandboxFolder } from './confined.js';
import type { Repository } from './repository.js';

export type Operation = 'am' | 'rebase' | 'merge' | 'cherry-pick' | 'revert' | 'bisect';

/** What git keeps in a worktree's git folder meanwhile. One operation can be a step of another, so the outer comes first. */
const SIGNS: [path: string, operation: Operation][] = [
  ['rebase-apply/applying', 'am'],
  ['rebase-apply', 'rebase'],
  ['rebase-merge', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['REVERT_HEAD', 'revert'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['sequencer/todo', 'cherry-pick'],
  ['BISECT_LOG', 'bisect'],
];

/** The operation that is under way in this worktree, if any. HEAD may then hold only a part of the work. */
export function operationIn({ gitDir }: Pick<Repository, 'gitDir'>): Operation | undefined {
  return SIGNS.find(([path]) => existsSync(join(gitDir, path)))?.[1];
}

/** Also looks in the private git folder of a sandbox that is running there. */
export function isMidOperation({ gitDir }: Pick<Repository, 'gitDir'>): boolean {
  const privateFolders = openSandboxes(gitDir).map((id) => sandboxFolder(gitDir, 'open', id, 'git'));
  return [gitDir, ...privateFolders].some((folder) => operationIn({ gitDir: folder }));
}
