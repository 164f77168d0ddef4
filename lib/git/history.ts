import { complaintOf, type Git, splitNul } from './git.js';
import { missingObjects } from './objects.js';

export interface TreeChange {
  /** The exact bytes of the path. */
  path: Buffer;
  /** Null where the path was added. */
  before: { mode: string; oid: string } | null;
  /** Null where the path was deleted. */
  after: { mode: string; oid: string } | null;
}

/** A commit and its first parents, newest first, back to `since` (left out) or for `limit` commits. */
export async function firstParents(
  git: Git,
  tip: string,
  { since, limit }: { since?: string | null; limit?: number } = {},
): Promise<string[]> {
  const bounds = [...(limit ? [`--max-count=${limit}`] : []), tip, ...(since ? [`^${since}`] : [])];
  const result = await git.run(['rev-list', '--first-parent', ...bounds, '--']);
  if (result.status !== 0) throw missingObjects(complaintOf(result));
  return result.stdout.toString().split('\n').slice(0, -1);
}

/** The committer's address on `tip` and on each of its ancestors, back to `since` (left out). */
export function committerAddresses(git: Git, tip: string, since?: string): Promise<string[]> {
  return git.lines(['rev-list', '--no-commit-header', '--format=%ce', tip, ...(since ? [`^${since}`] : []), '--']);
}

export async function isAncestor(git: Git, ancestor: string, descendant: string): Promise<boolean> {
  return ancestor === descendant || (await git.run(['merge-base', '--is-ancestor', ancestor, descendant])).status === 0;
}

/** The files that differ between each pair of trees. */
export async function diffTrees(
  git: Git,
  pairs: [before: string, after: string][],
  paths: string[] = [],
): Promise<TreeChange[][]> {
  if (pairs.length === 0) return [];
  const args = [
    'diff-tree',
    '--stdin',
    '-r',
    '-z',
    '--raw',
    '--no-renames',
    '--no-abbrev',
    '--ignore-submodules=none',
    '--',
    ...paths,
  ];
  const result = await git.run(args, {
    input: pairs.map((pair) => `${pair.join(' ')}\n`).join(''),
    env: { GIT_FLUSH: '0' },
  });
  const diffs = result.status === 0 ? parseRawDiffs(result.stdout) : [];
  if (diffs.length !== pairs.length) throw missingObjects(complaintOf(result));
  return diffs;
}

/** Each pair is echoed on a line of its own. Each change is a status field and a path, both ended by NUL. */
function parseRawDiffs(output: Buffer): TreeChange[][] {
  const diffs: TreeChange[][] = [];
  const parts = [...splitNul(output), output.subarray(output.lastIndexOf(0) + 1)];
  for (let index = 0; index < parts.length; index += 2) {
    const lines = (parts[index] as Buffer).toString('latin1').split('\n');
    const [oldMode = '', newMode = '', oldOid = '', newOid = ''] = (lines.pop() as string).slice(1).split(' ');
    for (const _pair of lines) diffs.push([]);
    const path = parts[index + 1];
    if (path) diffs.at(-1)?.push({ path, before: side(oldMode, oldOid), after: side(newMode, newOid) });
  }
  return diffs;
}

function side(mode: string, oid: string): TreeChange['before'] {
  return mode === '000000' ? null : { mode, oid };
}
