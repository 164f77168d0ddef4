import { type Git, splitNul } from './git.js';

export interface Worktree {
  path: string;
  branch: string | null;
  /** Its folder is gone, and `git worktree prune` would forget it. */
  prunable: boolean;
}

/** Every worktree of the repository. A bare repository's own folder is not one. */
export async function listWorktrees(git: Git): Promise<Worktree[]> {
  const worktrees: Worktree[] = [];
  for (const field of splitNul(await git.bytes(['worktree', 'list', '--porcelain', '-z']))) {
    const [, name, value = ''] = /^(\w*) ?(.*)$/s.exec(field.toString()) ?? [];
    const current = worktrees.at(-1);
    if (name === 'worktree') worktrees.push({ path: value, branch: null, prunable: false });
    else if (name === 'bare') worktrees.pop();
    else if (name === 'branch' && current) current.branch = value.replace(/^refs\/heads\//, '');
    else if (name === 'prunable' && current) current.prunable = true;
  }
  return worktrees;
}
