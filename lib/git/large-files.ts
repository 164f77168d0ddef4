// Git LFS. Its own hook uploads large files during a push, and our pushes run no hook, so we ask for the upload ourselves.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { personsFolder } from './confined.js';
import { complaintOf, Git } from './git.js';
import { listObjects } from './listing.js';
import { requireObjects } from './objects.js';
import type { Repository } from './repository.js';

/** What git stores in place of a large file. */
export interface LargeFilePointer {
  sha256: string;
  size: number;
}

const POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize (\d+)\n/;
const LONGEST_POINTER = 1024;
/** An upload that is slower than this on average is given up. */
const SLOWEST_BYTES_PER_MS = 20;

export function parsePointer(blob: Buffer): LargeFilePointer | undefined {
  const [, sha256, size] = POINTER.exec(blob.toString('latin1', 0, LONGEST_POINTER)) ?? [];
  return sha256 ? { sha256, size: Number(size) } : undefined;
}

/** Where this clone keeps a large file, if it has it. */
export function largeFilePath(repository: Repository, { sha256 }: LargeFilePointer): string {
  return join(storageOf(repository), sha256.slice(0, 2), sha256.slice(2, 4), sha256);
}

/** Uploads the large files that `commit` adds to the remote's branches. Returns the complaint of Git LFS if that fails. */
export async function uploadLargeFiles(
  repository: Repository,
  remote: string,
  commit: string,
  timeoutMs: number,
): Promise<string | undefined> {
  // A clone in which Git LFS has never run has nothing to upload, and may not have the program.
  if (!existsSync(storageOf(repository))) return undefined;
  const { git } = repository;
  const pointers = await pointersIn(git, [commit, '--not', `--remotes=${remote}`]);
  if (pointers.length === 0) return undefined;
  const bytes = pointers.reduce((sum, { size }) => sum + size, 0);
  const allowedMs = Math.min(timeoutMs + bytes / SLOWEST_BYTES_PER_MS, 2 ** 31 - 1);
  const result = await uploader(repository).run(['lfs', 'push', remote, commit], {
    network: true,
    mayAsk: true,
    timeoutMs: allowedMs,
  });
  if (result.status === 0) return undefined;
  // Git LFS names the files that it lacks on its standard output.
  return complaintOf({ ...result, stderr: result.stderr.trim() || result.stdout.toString() });
}

/** Git LFS sends the files wherever the worktree's .lfsconfig says, so a confined worktree's is not the one that it reads. */
function uploader({ git, commonDir, confinedBy }: Repository): Git {
  return confinedBy ? new Git(personsFolder(commonDir), git.env, [`--git-dir=${commonDir}`]) : git;
}

async function pointersIn(git: Git, revisions: string[]): Promise<LargeFilePointer[]> {
  const { present } = await listObjects(git, revisions);
  const small = present.filter(({ type, size }) => type === 'blob' && size <= LONGEST_POINTER).map(({ oid }) => oid);
  return (await requireObjects(git, small)).flatMap(({ bytes }) => parsePointer(bytes) ?? []);
}

function storageOf({ commonDir, config }: Repository): string {
  return resolve(commonDir, config.get('lfs.storage') || 'lfs', 'objects');
}
