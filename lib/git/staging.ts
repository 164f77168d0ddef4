// Brings a scratch index up to date with working files, without storing their contents.
import type { Git } from './git.js';
import { diffTrees, type TreeChange } from './history.js';

/** Paths are bytes, held as Latin-1. */
export interface Staging {
  /** Paths to take as they are on disk. */
  present: string[];
  deleted: string[];
}

export interface StagedTree {
  tree: string;
  /** How it differs from the tree that the work is based on. */
  changes: TreeChange[];
}

export async function stage(git: Git, { present, deleted }: Staging): Promise<void> {
  // By force, as a folder or a link may now stand where the path was.
  await updateIndex(git, ['--force-remove'], deleted);
  await updateIndex(git, ['--info-only', '--add', '--remove', '--replace'], present);
}

export async function writeStagedTree(git: Git, base: string): Promise<StagedTree> {
  const tree = await git.text(['write-tree', '--missing-ok']);
  const [changes = []] = tree === base ? [] : await diffTrees(git, [[base, tree]]);
  return { tree, changes };
}

export async function updateIndex(git: Git, flags: string[], paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const input = Buffer.from(`${paths.join('\0')}\0`, 'latin1');
  await git.bytes(['update-index', ...flags, '-z', '--stdin'], { input });
}
