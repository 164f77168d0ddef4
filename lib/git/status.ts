// What `git status` says of a worktree, read without writing to the repository.
import { join } from 'node:path';
import { unavailable } from '../errors.js';
import { complaintOf, type Git, splitNul } from './git.js';
import { isMasked } from './masks.js';

export interface Status {
  /** Null while the branch is unborn. */
  head: string | null;
  /** Staged, unstaged, unmerged or untracked. A submodule or other nested repository is one path. */
  paths: Buffer[];
  /** git's whole answer, which also changes with the index and the branch. */
  raw: Buffer;
  /** What git said of files that it could not read. It still exits 0 then. */
  skipped: string | null;
}

// Each flag overrides a setting that could hide a path. Without rename detection, a rename lists both of its names.
const STATUS = [
  'status',
  '--porcelain=v2',
  '-z',
  '--branch',
  '--no-ahead-behind',
  '--no-renames',
  '--untracked-files=all',
];
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 };
const SKIPPED = /^(warning: could not open directory |(?!warning: ).*: (Permission denied|Input\/output error)$)/m;

/**
 * `scratch` takes what Git LFS would write while git compares a file: its objects, and the hooks that it installs. In a
 * confined worktree, a nested repository counts by its commit alone, as git would run what its config names.
 */
export async function readStatus(git: Git, scratch: string, timeoutMs: number, isConfined = false): Promise<Status> {
  const settings = [
    'core.fsmonitor=false',
    `core.hooksPath=${join(scratch, 'hooks')}`,
    `lfs.storage=${join(scratch, 'lfs')}`,
  ];
  const args = [...STATUS, `--ignore-submodules=${isConfined ? 'dirty' : 'none'}`];
  const result = await git.run([...settings.flatMap((setting) => ['-c', setting]), ...args], { timeoutMs });
  if (result.status !== 0) throw unavailable(result.timedOut ? 'timeout' : 'status-failed', complaintOf(result));
  const records = splitNul(result.stdout);
  return {
    head: /^# branch\.oid ([0-9a-f]+)$/.exec(records[0]?.toString() ?? '')?.[1] ?? null,
    paths: records.flatMap((record) => pathIn(record, git.cwd)),
    raw: result.stdout,
    skipped: SKIPPED.test(result.stderr) ? complaintOf(result) : null,
  };
}

function pathIn(record: Buffer, root: string): Buffer[] {
  const fields = FIELDS_BEFORE_PATH[record.toString('latin1', 0, 1)];
  if (fields === undefined) return [];
  let start = 0;
  for (let field = 0; field < fields; field++) start = record.indexOf(' ', start) + 1;
  const path = record.subarray(start, record.at(-1) === 0x2f ? -1 : undefined);
  const indexIsClean = /^(\?|1 \.)/.test(record.toString('latin1', 0, 3));
  return indexIsClean && isMasked(root, path) ? [] : [path];
}
