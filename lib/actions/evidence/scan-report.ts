// Turns a survey of each repository into one report.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { asHandoffError, invalid } from '../../errors.js';
import type {
  Overlap,
  ScannedPath,
  ScannedRepository,
  ScanProblem,
  ScanReport,
  TaskInWorktree,
} from '../../generated/types.js';
import type { Environment } from '../../git/git.js';
import { pathLabel } from '../../git/paths.js';
import { openRepository, type Repository, withoutLocation } from '../../git/repository.js';
import { type Context, worktreeId } from '../../ledger/context.js';
import { findSnapshot } from '../../ledger/snapshot.js';
import { assertItemsWithin, DAY } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { survey, type Trouble, troubleFrom } from '../../workspace/survey.js';

const DEFAULT_TIMEOUT_MS = 30_000;

export interface ScanScope {
  /** Exactly the repositories to scan, each by the root of one of its worktrees. */
  repos?: string[];
  /** How long git may take over one worktree. */
  timeoutMs?: number;
}

/** What a scan takes from its surroundings. It needs no repository of its own, no key and no store. */
export interface Scanner extends Pick<Context, 'now' | 'warn' | 'progress'> {
  cwd: string;
  env: Environment;
  /** What to scan when `repos` is not given. Defaults to the repository of `cwd`. */
  repository?: Repository;
}

type ScanRoot = { path: string } & ({ repository: Repository } | { trouble: Trouble });

export function assertScope({ repos, timeoutMs = DEFAULT_TIMEOUT_MS }: ScanScope): void {
  assertItemsWithin('repos', repos?.length ?? 0);
  if (repos?.length === 0 || repos?.includes(''))
    throw invalid('invalid-field', 'repo must not be empty', { data: { field: 'repos' } });
  if (timeoutMs > 0 && timeoutMs <= DAY) return;
  throw invalid('invalid-field', 'timeout must be more than zero, and within the limit of 1 day', {
    data: { field: 'timeout' },
  });
}

/** Finds the paths that are dirty in more than one worktree of a repository. It writes nothing, not even the cache. */
export async function scanRepositories(scanner: Scanner, scope: ScanScope = {}): Promise<ScanReport> {
  assertScope(scope);
  const time = scanner.now().toISOString();
  const problems: ScanProblem[] = [];
  const repositories: ScannedRepository[] = [];
  const nameOf = namer();
  for (const root of await rootsOf(scanner, scope.repos)) {
    const name = nameOf(root.path);
    const report = ({ code, detail }: Trouble, worktree: string | null = null): void => {
      problems.push({ code, repository: name, worktree });
      if (detail) scanner.warn(`cannot scan all of '${worktree ?? name}': ${detail}`);
    };
    if ('trouble' in root) report(root.trouble);
    const worktrees = 'trouble' in root ? null : await scanWorktrees(scanner, root.repository, scope, report);
    repositories.push({ name, worktrees });
  }

  const sawAny = repositories.some(({ worktrees }) => worktrees?.some(({ dirty }) => dirty !== null));
  const status = problems.length === 0 ? 'complete' : sawAny ? 'partial' : 'unavailable';
  const overlaps = status === 'unavailable' ? null : repositories.flatMap(overlapsIn);
  const conclusion = overlaps?.length ? 'overlap' : status === 'complete' ? 'clear' : null;
  return { format: 1, scanId: randomUUID(), time, coverage: { status, problems }, conclusion, overlaps, repositories };
}

/** Each repository once, however many of its worktrees were named. */
async function rootsOf({ cwd, env, repository }: Scanner, repos: string[] | undefined): Promise<ScanRoot[]> {
  if (!repos) {
    const own = repository ?? (await openRepository(cwd, env));
    return [{ path: own.commonDir.replace(/[\\/]\.git$/, ''), repository: own }];
  }
  const roots = new Map<string, ScanRoot>();
  for (const given of repos) {
    const root = await openRoot(resolve(cwd, given), withoutLocation(env));
    const key = 'repository' in root ? root.repository.commonDir : root.path;
    if (!roots.has(key)) roots.set(key, root);
  }
  return [...roots.values()];
}

async function openRoot(path: string, env: Environment): Promise<ScanRoot> {
  if (!existsSync(path)) return { path, trouble: { code: 'repository-missing' } };
  try {
    const repository = await openRepository(path, env);
    // A folder that has lost its own repository must not be scanned as part of the repository around it.
    return repository.folder === '.' ? { path, repository } : { path, trouble: { code: 'not-a-root' } };
  } catch (error) {
    return { path, trouble: troubleFrom(error, 'repository-unreadable') };
  }
}

async function scanWorktrees(
  scanner: Scanner,
  repository: Repository,
  { timeoutMs = DEFAULT_TIMEOUT_MS }: ScanScope,
  report: (trouble: Trouble, worktree?: string) => void,
): Promise<ScannedRepository['worktrees']> {
  const [surveyed, tasksIn] = await Promise.all([survey(repository, timeoutMs), taskFinder(scanner, repository)]);
  if (surveyed.trouble) report(surveyed.trouble);
  if (!surveyed.sightings) return null;
  const nameOf = namer();
  return surveyed.sightings.map(({ worktree: { path, branch, gitDir }, head, paths, trouble }) => {
    const name = nameOf(path);
    if (trouble) report(trouble, name);
    return { name, branch, head, dirty: paths && toScannedPaths(paths), tasks: gitDir ? tasksIn(gitDir) : null };
  });
}

/** A ledger that cannot be read leaves the holders unknown. It has no bearing on which paths are dirty. */
async function taskFinder(
  { now, warn, progress }: Scanner,
  repository: Repository,
): Promise<(gitDir: string) => TaskInWorktree[] | null> {
  const reader = {
    repository,
    now,
    warn,
    progress,
    agent: '',
    isAgent: false,
    session: null,
    keyPath: '',
    home: undefined,
  };
  try {
    const snapshot = await findSnapshot(reader, { writeNothing: true, quiet: true });
    return (gitDir) => {
      const id = worktreeId({ ...repository, gitDir });
      return snapshot && id ? tasksAt(snapshot.board, id) : [];
    };
  } catch (error) {
    const failure = asHandoffError(error);
    if (!failure) throw error;
    warn(`cannot tell who holds a task in each worktree: ${failure.message}`);
    return () => null;
  }
}

function tasksAt(board: Board, worktree: string): TaskInWorktree[] {
  return board.tasksIn(worktree).flatMap(({ name: id, state, claim, handoff }): TaskInWorktree[] => {
    if (claim?.holder.worktree === worktree) return [{ id, state: 'claimed', agent: claim.holder.agent }];
    return state === 'waiting' && handoff?.worktree === worktree ? [{ id, state, agent: handoff.to }] : [];
  });
}

/** In byte order, each once: git lists a path twice when its removal is staged and the file is still there. */
function toScannedPaths(paths: Buffer[]): ScannedPath[] {
  return paths
    .toSorted(Buffer.compare)
    .filter((path, index, sorted) => !sorted[index - 1]?.equals(path))
    .map((path) => ({ base64: path.toString('base64'), label: pathLabel(path) }));
}

function overlapsIn({ name: repository, worktrees }: ScannedRepository): Overlap[] {
  const byPath = new Map<string, Overlap>();
  for (const { name, dirty } of worktrees ?? []) {
    for (const path of dirty ?? []) {
      const seen = byPath.get(path.base64) ?? { repository, path, worktrees: [] };
      seen.worktrees.push(name);
      byPath.set(path.base64, seen);
    }
  }
  const overlaps = [...byPath.values()].filter((seen) => seen.worktrees.length > 1);
  return overlaps.sort((one, other) => (one.path.label < other.path.label ? -1 : 1));
}

/** Names folders by their last part alone, numbering those that would be alike. */
function namer(): (path: string) => string {
  const taken = new Set<string>();
  return (path) => {
    const plain = pathLabel(Buffer.from(basename(path) || 'root'));
    let name = plain;
    for (let count = 2; taken.has(name); count++) name = `${plain} (${count})`;
    taken.add(name);
    return name;
  };
}
