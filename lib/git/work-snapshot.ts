// Unfinished code as three commits on top of HEAD: the index, the working files as git would store them, and the same
// files with the line endings that they have on disk. Taking one changes no file, no index and no ref.
import { lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type HandoffError, refused } from '../errors.js';
import { openSandboxes } from './confined.js';
import { readHead, readWorkingTree, scratchGit } from './content.js';
import { type Git, splitNul } from './git.js';
import type { TreeChange } from './history.js';
import { absentObjects } from './listing.js';
import { ObjectBatch } from './object-batch.js';
import { EMPTY_TREE, parseCommit, readObjects } from './objects.js';
import { pathLabel } from './paths.js';
import { objectsIn } from './quarantine.js';
import { type Repository, requireWorktree } from './repository.js';
import { withScratchFolder } from './scratch.js';
import { storeUntrusted } from './store-untrusted.js';

export interface WorkSnapshot {
  /** The last of the three commits. It reaches everything else. */
  commit: string;
  /** Null on an unborn branch. */
  head: string | null;
  trees: Record<(typeof LAYERS)[number], string>;
}

export interface SnapshotOptions {
  /** Where its new objects go. By default, the repository. */
  objectFolder?: string;
  /** May refuse the changed files before any is stored. It is not shown those with a filter, whose stored size is unknown. */
  checkSizes?: (files: SizedFile[]) => Promise<void>;
}

export interface SizedFile {
  /** As a label. */
  path: string;
  oid: string;
  size: number;
}

const LAYERS = ['index', 'files', 'exact'] as const;
const AUTHOR = { name: 'git-handoff' };
export const SUBMODULE_MODE = '160000';

interface IndexEntry {
  path: Buffer;
  mode: string;
  oid: string;
}

export function filesChanged(): HandoffError {
  return refused('files-changed', 'the working files changed while they were being read', {
    hint: 'stop whatever writes to them, and run the command again',
  });
}

/** The index's tree. A partial clone lacks the blobs of files that it never checked out, and need not fetch them for this. */
export function writeTree(git: Git): Promise<string> {
  return git.text(['write-tree', '--missing-ok']);
}

export async function hasConflicts(git: Git): Promise<boolean> {
  return (await git.bytes(['ls-files', '--unmerged'])).length > 0;
}

/** Ignored files stay behind, and so does what is inside a submodule. Until a ref names it, `git gc` may remove it. */
export async function snapshotWork(
  repository: Repository,
  time: Date,
  { objectFolder = join(repository.commonDir, 'objects'), checkSizes }: SnapshotOptions = {},
): Promise<WorkSnapshot> {
  const objects = objectsIn(objectFolder, repository);
  const store = repository.git.with([], objects);
  const head = await readHead(repository.git);
  const { tree: files, changes } = await readWorkingTree(repository, head);
  const trees = await withScratchFolder(async (scratch) => {
    // git asks for every blob when it expands a sparse index that `read-tree` has filled.
    const settings = ['-c', 'core.fsync=loose-object', '-c', 'index.sparse=false'];
    const git = scratchGit(repository, scratch).with(settings, objects);
    if (await hasConflicts(git)) {
      throw refused('unmerged-files', 'cannot carry files that have merge conflicts', {
        hint: "resolve them and run 'git add', or abort the merge",
      });
    }
    const index = await writeTree(git);
    await assertNoStrayRepository(git, changes);
    const exactEntries = await storeFiles({ ...repository, git: store }, changes, checkSizes);
    await assertStored(git, changes);
    await git.bytes(['read-tree', head.tree]);
    const entries = changes.map(({ path, after }) => ({ path, ...(after ?? { mode: '0', oid: '0'.repeat(40) }) }));
    await setEntries(git, entries);
    if ((await writeTree(git)) !== files) throw filesChanged();
    await setEntries(git, exactEntries);
    return { index, files, exact: await writeTree(git) };
  });
  return { commit: await commitLayers(store, head.commit, trees, time), head: head.commit, trees };
}

/** The snapshot of a clean worktree at this commit, made without one. */
export async function snapshotCommit(
  git: Git,
  { commit: head, tree }: { commit: string; tree: string },
  time: Date,
): Promise<WorkSnapshot> {
  const trees = { index: tree, files: tree, exact: tree };
  return { commit: await commitLayers(git, head, trees, time), head, trees };
}

async function commitLayers(git: Git, head: string | null, trees: WorkSnapshot['trees'], time: Date): Promise<string> {
  const batch = new ObjectBatch(git);
  let parent = head;
  for (const layer of LAYERS) {
    const message = `Unfinished work: ${layer} [skip ci]\n`;
    parent = await batch.commit({ tree: trees[layer], parent, message, author: AUTHOR, time });
  }
  await batch.save();
  return parent as string;
}

/** Undefined if this clone does not have it. */
export async function readWorkSnapshot(git: Git, commit: string): Promise<WorkSnapshot | undefined> {
  const objects = await readObjects(git, [`${commit}~2`, `${commit}~1`, commit]);
  const [index, files, exact] = objects.map((each) => (each?.type === 'commit' ? parseCommit(each.bytes) : undefined));
  if (!index || !files || !exact) return undefined;
  return { commit, head: index.parent, trees: { index: index.tree, files: files.tree, exact: exact.tree } };
}

/** The tree of the commit that the snapshot was taken on. */
export function baseTreeOf(git: Git, { head }: WorkSnapshot): Promise<string> {
  return head ? git.text(['rev-parse', `${head}^{tree}`]) : Promise.resolve(EMPTY_TREE);
}

/** An untracked repository counts by its commit alone, so no receiver could ever come to the same files. */
async function assertNoStrayRepository(git: Git, changes: TreeChange[]): Promise<void> {
  for (const { path, after } of changes) {
    if (after?.mode !== SUBMODULE_MODE) continue;
    if ((await git.bytes(['--literal-pathspecs', 'ls-files', '--', path.toString()])).length > 0) continue;
    throw refused('nested-repository', `cannot carry '${pathLabel(path)}': it is a git repository of its own`, {
      data: { path: pathLabel(path) },
      hint: 'move it away, have git ignore it, or add it as a submodule',
    });
  }
}

/** A file that changed since it was hashed was stored under another id. A partial clone may lack a blob that is only staged. */
async function assertStored(git: Git, changes: TreeChange[]): Promise<void> {
  const blobs = changes.flatMap(({ after }) => (after && after.mode !== SUBMODULE_MODE ? after.oid : []));
  const absent = await absentObjects(git, blobs);
  if (absent.size === 0) return;
  for (const row of splitNul(await git.bytes(['ls-files', '-z', '--stage'])))
    absent.delete(row.toString('latin1', 7, 47));
  if (absent.size > 0) throw filesChanged();
}

/** Stores the blobs of changed files. Returns the files whose bytes on disk are not those that git stores. */
async function storeFiles(
  repository: Repository,
  changes: TreeChange[],
  checkSizes: SnapshotOptions['checkSizes'],
): Promise<IndexEntry[]> {
  const { git, confinedBy } = repository;
  const root = Buffer.from(`${requireWorktree(repository)}/`);
  const files: (IndexEntry & { size: number })[] = [];
  for (const { path, after } of changes) {
    if (!after || after.mode === SUBMODULE_MODE) continue;
    const onDisk = Buffer.concat([root, path]);
    const stats = lstatSync(onDisk, { throwIfNoEntry: false });
    if (stats?.isFile()) files.push({ path, ...after, size: stats.size });
    else if (stats?.isSymbolicLink())
      await git.bytes(['hash-object', '-w', '--stdin'], { input: readlinkSync(onDisk, 'buffer') });
  }
  if (files.length === 0) return [];
  // A filter may be there to encrypt, so what goes into one never travels.
  const input = nulSeparated(files.map(({ path }) => path));
  const attributes = splitNul(await git.bytes(['check-attr', '-z', '--stdin', 'filter'], { input }));
  const unfiltered = files.filter((_, index) => /^un(specified|set)$/.test(String(attributes[3 * index + 2])));
  await checkSizes?.(unfiltered.map(({ path, oid, size }) => ({ path: pathLabel(path), oid, size })));
  const isContested = confinedBy && openSandboxes(confinedBy).length > 0;
  const oids = await (isContested ? storeUntrusted : storeByPath)(git, files, unfiltered);
  if (!oids) throw filesChanged();
  return unfiltered.flatMap((file, index) => (oids[index] === file.oid ? [] : { ...file, oid: oids[index] as string }));
}

async function storeByPath(git: Git, files: IndexEntry[], unfiltered: IndexEntry[]): Promise<string[]> {
  await hashFiles(git, ['-c', 'core.safecrlf=false', 'hash-object'], files);
  return hashFiles(git, ['hash-object', '--no-filters'], unfiltered);
}

function hashFiles(git: Git, command: string[], files: IndexEntry[]): Promise<string[]> {
  const octal = (char: string): string => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const input = files.map(({ path }) => `"${path.toString('latin1').replace(/[^\w./-]/g, octal)}"\n`).join('');
  return git.lines([...command, '-w', '--stdin-paths'], { input });
}

async function setEntries(git: Git, entries: IndexEntry[]): Promise<void> {
  const lines = entries.map(({ path, mode, oid }) => Buffer.concat([Buffer.from(`${mode} ${oid}\t`), path]));
  if (lines.length > 0) await git.bytes(['update-index', '-z', '--index-info'], { input: nulSeparated(lines) });
}

export function nulSeparated(fields: Buffer[]): Buffer {
  return Buffer.concat(fields.flatMap((field) => [field, Buffer.of(0)]));
}
