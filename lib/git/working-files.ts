// Lists how the working files stand to the index, in as few git processes as the size of the index allows.
import { lstatSync, statSync } from 'node:fs';
import type { Git } from './git.js';
import { hashObject } from './loose-objects.js';

/** Paths are bytes, held as Latin-1, as a buffer for each of many thousands would take longer than git does. */
export interface WorkingFiles {
  /** The index, as `git ls-files -z -v --stage` prints it. */
  tracked: string;
  /** A nested repository ends in a slash. */
  untracked: string[];
  edited: string[];
  deleted: string[];
}

/** About 2,000 files. In a larger index, three listings side by side are quicker than one that does all three jobs. */
const SMALL_INDEX_BYTES = 192 * 1024;
const TRACKED = ['-v', '--stage'];
const UNTRACKED = ['--others', '--exclude-standard'];
/** A file or link that is merged, and that git looks at: its mode, its blob and its path. */
const ORDINARY_ENTRY = /^H (100644|100755|120000) ([0-9a-f]{40}) 0\t(.+)$/s;

/** `git` must have its own copy of the index. Gives 'untouched' only if the files are certain to make `headTree`. */
export async function listWorkingFiles(git: Git, headTree: string): Promise<WorkingFiles | 'untouched'> {
  if (isLargeIndex(git.env.GIT_INDEX_FILE as string)) {
    const [tracked, untracked, modified] = await Promise.all([
      git.bytes(['ls-files', '-z', ...TRACKED]),
      git.bytes(['ls-files', '-z', ...UNTRACKED]),
      listModified(git),
    ]);
    return { tracked: tracked.toString('latin1'), untracked: fieldsOf(untracked), ...modified };
  }
  const lines = await listEverything(git);
  if (treeOfEntries(lines, git.cwd) === headTree) return 'untouched';
  // The tag '?' marks an untracked path, and 'C' or 'c' a second line for an entry whose file has changed.
  const entries = lines.filter((line) => !/^[?Cc]/.test(line));
  return {
    tracked: entries.map((line) => `${line}\0`).join(''),
    untracked: lines.filter((line) => line.startsWith('?')).map((line) => line.slice(2)),
    ...(await listModified(git)),
  };
}

/** True only if the files are certain to make `headTree`. It writes nothing, so `index` may be the real one. */
export async function isUntouched(git: Git, index: string, headTree: string): Promise<boolean> {
  return !isLargeIndex(index) && treeOfEntries(await listEverything(git), git.cwd) === headTree;
}

function isLargeIndex(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > SMALL_INDEX_BYTES;
}

async function listEverything(git: Git): Promise<string[]> {
  return fieldsOf(await git.bytes(['ls-files', '-z', ...TRACKED, ...UNTRACKED, '--modified']));
}

function fieldsOf(listing: Buffer): string[] {
  return listing.toString('latin1').split('\0').slice(0, -1);
}

async function listModified(git: Git): Promise<Pick<WorkingFiles, 'edited' | 'deleted'>> {
  const fields = fieldsOf(await git.bytes(['diff-files', '-z', '--name-status', '--ignore-submodules=dirty']));
  const edited: string[] = [];
  const deleted: string[] = [];
  for (let index = 0; index < fields.length; index += 2)
    (fields[index] === 'D' ? deleted : edited).push(fields[index + 1] as string);
  return { edited, deleted };
}

/** Files have their line of a tree object. Names are bytes, held as Latin-1. */
type Folder = Map<string, Folder | Buffer>;

/** The tree that the lines of a listing make. Undefined if any line is more than an ordinary entry of the index. */
function treeOfEntries(lines: string[], root: string): string | undefined {
  const top: Folder = new Map();
  for (const line of lines) {
    const [, mode, oid, path] = ORDINARY_ENTRY.exec(line) ?? [];
    if (!mode || !oid || !path) return undefined;
    const names = path.split('/');
    const file = names.pop() as string;
    let folder = top;
    for (const [depth, name] of names.entries()) {
      // `ls-files` looks through a link that has taken a folder's place, though the files are then deleted.
      if (!folder.has(name) && !isFolder(root, names.slice(0, depth + 1).join('/'))) return undefined;
      const inner = folder.get(name) ?? new Map();
      if (!(inner instanceof Map)) return undefined;
      folder.set(name, inner);
      folder = inner;
    }
    folder.set(file, treeLine(mode, file, oid));
  }
  return hashFolder(top);
}

/** The index is sorted as trees are, so each folder already has its entries in order. */
function hashFolder(folder: Folder): string {
  const lines = [...folder].map(([name, entry]) =>
    entry instanceof Map ? treeLine('40000', name, hashFolder(entry)) : entry,
  );
  return hashObject('tree', Buffer.concat(lines));
}

function treeLine(mode: string, name: string, oid: string): Buffer {
  return Buffer.concat([Buffer.from(`${mode} ${name}\0`, 'latin1'), Buffer.from(oid, 'hex')]);
}

function isFolder(root: string, path: string): boolean {
  const onDisk = Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  return lstatSync(onDisk, { throwIfNoEntry: false })?.isDirectory() === true;
}
