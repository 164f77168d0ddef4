// Finds the dirty paths of every worktree of a repository. Nothing is locked, so it looks at all of them, and then at
// all of them again: only what both rounds agree on was true of all worktrees at one moment.
import { existsSync, lstatSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import { asHandoffError } from '../errors.js';
import { ignoring } from '../files.js';
import type { ScanProblem } from '../generated/types.js';
import { confinedOwnerOf } from '../git/confined.js';
import { Git } from '../git/git.js';
import { openRepository, type Repository } from '../git/repository.js';
import { withScratchFolder } from '../git/scratch.js';
import { readStatus, type Status } from '../git/status.js';
import { type LocatedWorktree, locateWorktrees, registeredWorktrees } from '../git/worktrees.js';

export interface Trouble {
  code: ScanProblem['code'];
  /** In git's or the system's words, which may name absolute paths and so stay out of reports. */
  detail?: string;
}

export interface Sighting {
  worktree: LocatedWorktree;
  head: string | null;
  /** Null if it could not be looked at. */
  paths: Buffer[] | null;
  trouble?: Trouble;
}

export interface Survey {
  /** Null if the worktrees could not be listed. */
  sightings: Sighting[] | null;
  trouble?: Trouble;
}

interface Look {
  status?: Status;
  /** The sizes and times of the dirty files, which show a further edit to a file that was dirty already. */
  stamps?: string;
  trouble?: Trouble;
}

/** `timeoutMs` bounds each git process. It writes nothing to the repository. */
export function survey(repository: Repository, timeoutMs: number): Promise<Survey> {
  return withScratchFolder(async (scratch): Promise<Survey> => {
    const lookAt = (worktree: LocatedWorktree): Promise<Look> => look(repository, worktree, scratch, timeoutMs);
    const registered = registeredWorktrees(repository);
    const worktrees = await locateWorktrees(repository, timeoutMs);
    const firsts = await mapConcurrently(worktrees, lookAt);
    const sightings = await mapConcurrently(worktrees, async (worktree, index) => {
      const first = firsts[index] as Look;
      return compare(worktree, first, first.trouble ? first : await lookAt(worktree));
    });
    return { sightings, trouble: troubleWithList(worktrees, registered, registeredWorktrees(repository)) };
  }).catch((error: unknown) => ({ sightings: null, trouble: troubleFrom(error, 'repository-unreadable') }));
}

/** Describes an expected failure as trouble with the repository. A bug is thrown again. */
export function troubleFrom(error: unknown, code: Trouble['code']): Trouble {
  const failure = asHandoffError(error);
  if (!failure) throw error;
  return { code: failure.code === 'timeout' ? 'timeout' : code, detail: failure.message };
}

async function look(
  repository: Repository,
  { path, gitDir }: LocatedWorktree,
  scratch: string,
  timeoutMs: number,
): Promise<Look> {
  if (!existsSync(path)) return { trouble: { code: 'worktree-missing' } };
  // Without this check, git would find another repository there or further up, and answer for that one.
  if (!gitDir)
    return { trouble: { code: 'worktree-unreadable', detail: "its '.git' does not lead to the repository" } };
  try {
    const isConfined = confinedOwnerOf(gitDir) !== undefined;
    const found = gitDir === repository.gitDir ? repository.git : new Git(path, repository.git.env);
    const git = isConfined ? (await openRepository(path, found.env, { gitDir })).git : found;
    const status = await readStatus(git, scratch, timeoutMs, isConfined);
    if (status.skipped) return { status, trouble: { code: 'worktree-unreadable', detail: status.skipped } };
    return { status, stamps: stampsOf(path, status.paths) };
  } catch (error) {
    return { trouble: troubleFrom(error, 'worktree-unreadable') };
  }
}

function stampsOf(root: string, paths: Buffer[]): string {
  const prefix = Buffer.from(`${root}/`);
  const stamps = paths.map((path) => {
    const stats = ignoring([], () => lstatSync(Buffer.concat([prefix, path]), { throwIfNoEntry: false }));
    return stats?.isDirectory() === false ? `${stats.size} ${stats.mtimeMs}` : '';
  });
  return stamps.join();
}

function compare(worktree: LocatedWorktree, first: Look, second: Look): Sighting {
  const { status } = first;
  if (!status) return { worktree, head: null, paths: null, trouble: first.trouble };
  const steady = second.status?.raw.equals(status.raw) && second.stamps === first.stamps;
  return {
    worktree,
    head: status.head,
    paths: steady ? status.paths : [...status.paths, ...(second.status?.paths ?? [])],
    trouble: second.trouble ?? (steady ? undefined : { code: 'worktree-changed' }),
  };
}

function troubleWithList(worktrees: LocatedWorktree[], before: string[], after: string[]): Trouble | undefined {
  if (before.join('/') !== after.join('/')) return { code: 'repository-changed' };
  if (worktrees.filter(({ main }) => !main).length >= before.length) return undefined;
  const detail = "git has lost track of a worktree; run 'git worktree repair' in it, or 'git worktree prune'";
  return { code: 'worktree-unreadable', detail };
}

/** Runs twice as many at once as there are processors, so that none idles while git starts or waits for the disk. */
function mapConcurrently<Item, Result>(
  items: Item[],
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  return pMap(items, work, { concurrency: 2 * availableParallelism() });
}
