// Looks at git's files without starting git, for what runs most often: finding a repository, and reading refs.
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { ifPresent, ignoring } from '../files.js';
import { realGitDirOf } from './confined.js';
import type { GitFolders } from './git.js';
import { realPath } from './paths.js';

export interface WorktreeLocation {
  root: string;
  gitDir: string;
  commonDir: string;
}

/** The worktree that holds a path, which need not exist yet, and then its superprojects if it is a submodule. */
export function* worktreesAround(path: string): Iterable<WorktreeLocation> {
  for (let root = nearestExisting(path); ; root = dirname(root)) {
    const location = ignoring([], () => worktreeAt(root));
    if (location) {
      yield location;
      if (!/[\\/]modules[\\/]/.test(location.gitDir) || location.gitDir === join(root, '.git')) return;
    }
    if (root === dirname(root)) return;
  }
}

export function hasLinkedWorktrees(commonDir: string): boolean {
  return (ifPresent(() => readdirSync(join(commonDir, 'worktrees')))?.length ?? 0) > 0;
}

/** With symbolic links followed. */
function nearestExisting(path: string): string {
  for (let known = path; ; known = dirname(known)) {
    const real = ignoring([], () => realPath(known));
    if (real || known === dirname(known)) return real ?? known;
  }
}

function worktreeAt(root: string): WorktreeLocation | undefined {
  const named = gitDirNamedAt(root);
  return named === undefined ? undefined : worktreeWith(root, realGitDirOf(named) ?? named);
}

/** Where `.git` leads, even if that is a sandbox's private git folder. */
export function gitDirNamedAt(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const found = statSync(dotGit, { throwIfNoEntry: false });
  const target = found?.isFile() ? /^gitdir: (.+)/.exec(readFileSync(dotGit, 'utf8'))?.[1] : found && dotGit;
  return target ? realPath(resolve(root, target)) : undefined;
}

export function worktreeWith(root: string, gitDir: string): WorktreeLocation {
  const common = join(gitDir, 'commondir');
  const commonDir = existsSync(common) ? realPath(resolve(gitDir, readFileSync(common, 'utf8').trim())) : gitDir;
  return { root, gitDir, commonDir };
}

/**
 * The refs at or under each of these names. Undefined where only git can say: in a reftable, or when a file is damaged
 * or goes while it is being read.
 */
export function peekRefs(commonDir: string, ...names: string[]): Map<string, string> | undefined {
  if (existsSync(join(commonDir, 'reftable'))) return undefined;
  return ignoring([], () => {
    // Loose refs are read first, because git writes the packed value before it deletes the loose one.
    const loose = names.flatMap((name) => looseRefs(commonDir, name));
    if (!loose.every(([, id]) => isId(id))) return undefined;
    const file = join(commonDir, 'packed-refs');
    const packed = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    return new Map([...names.flatMap((name) => packedRefs(packed, name)), ...loose]);
  });
}

/** Where a ref leads. */
export interface ResolvedRef {
  /** The ref that holds the id. It differs from the one that was asked for if that one is symbolic. */
  name: string;
  /** Null if there is no such ref. */
  id: string | null;
}

/** Names that are safe as paths, among the refs that all worktrees share. */
const SHARED_REF = /^refs\/(heads|remotes|notes|handoff[\w-]*)(\/\w+([.-]\w+)*)+$/;

/** Reads HEAD or one shared ref, following one symbolic ref. Undefined where only git can say. */
export function peekRef(folders: GitFolders | undefined, name: string): ResolvedRef | undefined {
  if (!folders || existsSync(join(folders.commonDir, 'reftable'))) return undefined;
  return ignoring([], () => {
    const content = refContent(folders, name);
    const pointsAt = content?.startsWith('ref: ') ? content.slice('ref: '.length) : undefined;
    const id = pointsAt ? refContent(folders, pointsAt) : content;
    return id === null || (id !== undefined && isId(id)) ? { name: pointsAt ?? name, id } : undefined;
  });
}

/** What a ref's file or its packed line holds: null if it has neither, and undefined if only git can say. */
function refContent({ gitDir, commonDir }: GitFolders, name: string): string | null | undefined {
  if (name !== 'HEAD' && (!SHARED_REF.test(name) || name.endsWith('.lock'))) return undefined;
  const path = join(name === 'HEAD' ? gitDir : commonDir, name);
  const found = ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));
  // The real path differs for a link, and for a name in another case on a disk that folds case.
  if (found && !found.isDirectory()) return realPath(path) === path ? readFileSync(path, 'utf8').trim() : undefined;
  // The packed refs are read second, because git writes the packed value before it deletes the loose one.
  const packed = ifPresent(() => readFileSync(join(commonDir, 'packed-refs')));
  return (packed && new Map(packedRefs(packed, name)).get(name)) ?? null;
}

function isId(text: string): boolean {
  return /^(?!0{40})[0-9a-f]{40}$/.test(text);
}

type Ref = [name: string, id: string];

function looseRefs(commonDir: string, name: string): Ref[] {
  const path = join(commonDir, name);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || name.endsWith('.lock')) return [];
  if (!found.isDirectory()) return [[name, readFileSync(path, 'utf8').trim()]];
  return readdirSync(path).flatMap((entry) => looseRefs(commonDir, posix.join(name, entry)));
}

function packedRefs(file: Buffer, name: string): Ref[] {
  const refs: Ref[] = [];
  for (let at = file.indexOf(` ${name}`); at >= 0; at = file.indexOf(` ${name}`, at + 1)) {
    refs.push([file.toString('utf8', at + 1, file.indexOf(10, at)), file.toString('latin1', at - 40, at)]);
  }
  return refs.filter(([ref]) => ref === name || ref.startsWith(posix.join(name, '/')));
}
