// The tree that the working files would make if all were added, computed without writing to the repository.
import { copyFileSync, existsSync, lstatSync, mkdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { ifPresent } from '../files.js';
import type { Git } from './git.js';
import { treeRemembering } from './hash-memo.js';
import { withoutHooks } from './hooks.js';
import { isMasked } from './masks.js';
import { isUntouchedSubmodule, openNestedRepository } from './nested.js';
import { EMPTY_TREE, treeOfTip } from './objects.js';
import { peekRef } from './on-disk.js';
import { objectsIn } from './quarantine.js';
import { readSymbolicRef } from './refs.js';
import { type Repository, requireWorktree } from './repository.js';
import { withScratchFolder } from './scratch.js';
import { type StagedTree, stage, updateIndex, writeStagedTree } from './staging.js';
import { listWorkingFiles, type WorkingFiles } from './working-files.js';

/** Fewer are hashed again in less time than a memo takes to read. */
const MANY_PATHS = 500;
export const NESTED_AT_ONCE = 4;

export interface Head {
  /** Null while the branch is unborn. */
  commit: string | null;
  tree: string;
  /** Null when detached. */
  branch: string | null;
}

export interface WorkingTree extends StagedTree {
  /** The submodules and other repositories inside it that are checked out. */
  nested: NestedRepository[];
}

export interface LookOptions {
  /** It may keep a private memo of hashes. */
  remembers?: boolean;
  /** `nested` may leave out a submodule whose files are those of its own HEAD. */
  skipsUntouched?: boolean;
}

export interface NestedRepository {
  path: string;
  repository: Repository;
  head: Head;
}

export async function readBranch(git: Git): Promise<string | null> {
  return (await readSymbolicRef(git, 'HEAD'))?.replace(/^refs\/heads\//, '') ?? null;
}

export async function readHead(git: Git): Promise<Head> {
  const tip = peekRef(git.folders, 'HEAD')?.id;
  const tipTree = tip && (await treeOfTip(git, tip));
  if (tip && tipTree) return { commit: tip, tree: tipTree, branch: await readBranch(git) };
  const [branch, { status, stdout }] = await Promise.all([
    readBranch(git),
    git.run(['rev-parse', 'HEAD', 'HEAD^{tree}', '--']),
  ]);
  const [commit = null, tree = EMPTY_TREE] = status === 0 ? stdout.toString().split('\n') : [];
  return { commit, tree, branch };
}

/** Throws on any failure, which the caller must take as "unknown", never as "unchanged". */
export async function readWorkingTree(
  repository: Repository,
  head: Head,
  options: LookOptions = {},
): Promise<WorkingTree> {
  const root = requireWorktree(repository);
  return withScratchFolder(async (scratch) => {
    const git = scratchGit(repository, scratch);
    const files = await listWorkingFiles(git, head.tree);
    if (files === 'untouched') return { tree: head.tree, changes: [], nested: [] };
    const { tracked, edited, deleted } = files;
    const { paths, hidden, submodules, folders } = sortPaths(root, files);
    const isUntouched = async (path: string): Promise<boolean> =>
      options.skipsUntouched === true && isUntouchedSubmodule(repository, path, scratchSettings(scratch));
    const untouched = await pMap(submodules, isUntouched, { concurrency: NESTED_AT_ONCE });
    const nested = await openNested(repository, [...folders, ...submodules.filter((_, index) => !untouched[index])]);
    // As with `git add`, each counts by its commit. One that has none yet cannot be added, and counts by its files alone.
    for (const each of nested) if (each.head.commit) paths.push(Buffer.from(each.path).toString('latin1'));
    const unmasked = (): string[] =>
      [...hidden, ...paths].filter((path) => !isMasked(root, Buffer.from(path, 'latin1')));

    if (options.remembers && paths.length > MANY_PATHS && hidden.length === 0) {
      const treeWith = (present: string[]): Promise<StagedTree> =>
        treeRemembering(git, repository, { base: head.tree, tracked, edited, staging: { present, deleted } });
      // Looking for masks among so many takes long, and git fails if there is one.
      return { ...(await treeWith(paths).catch(() => treeWith(unmasked()))), nested };
    }
    for (const flag of ['--no-assume-unchanged', '--no-skip-worktree']) await updateIndex(git, [flag], hidden);
    await stage(git, { present: unmasked(), deleted });
    return { ...(await writeStagedTree(git, head.tree)), nested };
  });
}

/** A git whose index, new objects and LFS files all go to `scratch`, and which runs no hook. */
export function scratchGit(repository: Repository, scratch: string): Git {
  const { gitDir } = repository;
  const index = join(scratch, 'index');
  ifPresent(() => {
    // git rehashes any file as new as the index, so the copy must be no newer than the original.
    const { atime, mtimeMs } = statSync(join(gitDir, 'index'));
    copyFileSync(join(gitDir, 'index'), index);
    utimesSync(index, atime, new Date(Math.floor(mtimeMs)));
  });
  mkdirSync(join(scratch, 'objects'));
  return withoutHooks(repository).with(
    scratchSettings(scratch).flatMap((setting) => ['-c', setting]),
    { GIT_INDEX_FILE: index, ...objectsIn(join(scratch, 'objects'), repository) },
  );
}

function scratchSettings(scratch: string): string[] {
  return [
    'core.splitIndex=false',
    'core.fsmonitor=false',
    'core.untrackedCache=false',
    'core.ignoreStat=false',
    'core.safecrlf=false',
    'core.fsync=none',
    `lfs.storage=${join(scratch, 'lfs')}`,
  ];
}

/** Files are named as `WorkingFiles` names them, and folders as text. */
interface SortedPaths {
  /** Files that may differ from the index. */
  paths: string[];
  /** Files that git has been told not to look at. */
  hidden: string[];
  /** Checked-out submodules whose commit git compares with the index, so that a moved one is among `paths`. */
  submodules: string[];
  /** Every other folder that holds a repository. */
  folders: string[];
}

function sortPaths(root: string, { tracked, untracked, edited }: WorkingFiles): SortedPaths {
  const sorted: SortedPaths = { paths: [...edited], hidden: [], submodules: [], folders: [] };
  const exists = existenceIn(root);
  const decoded = (path: string): string => Buffer.from(path, 'latin1').toString();
  // Nearly every entry is an ordinary one, and is passed over without being cut out.
  for (const [, line = ''] of `\0${tracked}`.matchAll(/\0(?!H (?!160000))([^\0]+)/g)) {
    const tag = line.charAt(0);
    const path = line.slice(line.indexOf('\t') + 1);
    if (line.startsWith('160000', 2) && existsSync(join(root, decoded(path), '.git')))
      sorted[tag === 'H' ? 'submodules' : 'folders'].push(decoded(path));
    // git never looks at assume-unchanged (lower case) and skip-worktree (S) files, but a test run does. An absent
    // skip-worktree file is only outside the sparse cone.
    if (tag === 'M') sorted.paths.push(path);
    else if (tag === 'h' || (tag.toUpperCase() === 'S' && exists(path))) sorted.hidden.push(path);
  }
  for (const path of untracked) {
    if (path.endsWith('/')) sorted.folders.push(decoded(path.slice(0, -1)));
    else sorted.paths.push(path);
  }
  return sorted;
}

/** A sparse checkout lacks whole folders, so each folder is looked for only once. */
function existenceIn(root: string): (path: string) => boolean {
  const folders = new Map<string, boolean>();
  const onDisk = (path: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  const exists = (path: string): boolean =>
    ifPresent(() => lstatSync(onDisk(path), { throwIfNoEntry: false })) !== undefined;
  return (path) => {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    if (!folders.has(folder)) folders.set(folder, exists(folder));
    return folders.get(folder) === true && exists(path);
  };
}

/** Leaves out the repository's own worktrees, whose files are other workers', and any broken .git that leads back to it. */
async function openNested(outer: Repository, paths: string[]): Promise<NestedRepository[]> {
  const open = async (path: string): Promise<NestedRepository[]> => {
    const repository = await openNestedRepository(outer, path);
    if (!repository || repository.commonDir === outer.commonDir) return [];
    return [{ path, repository, head: await readHead(repository.git) }];
  };
  return (await pMap([...new Set(paths)].sort(), open, { concurrency: NESTED_AT_ONCE })).flat();
}
