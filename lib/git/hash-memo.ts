// Spares hashing many untracked or touched files at every look. The memo is the index that the last look built, with the
// tree that it made, so git decides by its usual care whether a file may have changed. Which paths count is never taken
// from it.
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { ignoring, readFileIfPresent, savePrivateFile } from '../files.js';
import { digestOf, sha256 } from '../signing/canonical.js';
import type { Git } from './git.js';
import type { TreeChange } from './history.js';
import type { Repository } from './repository.js';
import { type StagedTree, type Staging, stage, writeStagedTree } from './staging.js';

/** Part of the stamp, so that no version of the program reads another's memo. */
const FORM = 2;

interface Notes extends Staging {
  stamp: string;
  /** When git wrote the index. It hashes again any file that is as new as that. */
  writtenAt: number;
  tree: string;
  /** Each as `lineOf` writes it. */
  changes: string[];
}

interface Memo extends Notes {
  index: Buffer;
}

/**
 * What `stage` and then `writeStagedTree` would give. `tracked` is what `git ls-files -z -v --stage` prints for the index of
 * `git`, which stays as it is.
 */
export async function treeRemembering(
  git: Git,
  repository: Repository,
  { base, tracked, edited, staging }: { base: string; tracked: string; edited: string[]; staging: Staging },
): Promise<StagedTree> {
  const original = git.env.GIT_INDEX_FILE as string;
  const originalBytes = readFileIfPresent(original);
  const { present, deleted } = staging;
  const stamp = stampOf(repository, base, originalBytes, [...present, ...deleted]);
  const path = join(repository.gitDir, 'handoff-hashes');
  let memo = readMemo(path, stamp);
  // A path that no longer counts is taken out of the memo. That is wrong for a tracked one, which needs its entry back.
  const gone = memo ? [...without(memo.present, present), ...without(memo.deleted, deleted)] : [];
  if (gone.length > 0 && without(gone, pathsIn(tracked)).length < gone.length) memo = undefined;

  const copy = `${original}.memo`;
  const start = memo?.index ?? originalBytes;
  rmSync(copy, { force: true });
  if (start) {
    writeFileSync(copy, start);
    utimesSync(copy, new Date(), new Date(memo?.writtenAt ?? Math.floor(statSync(original).mtimeMs)));
  }
  const remembering = git.with([], { GIT_INDEX_FILE: copy });
  const removed = memo ? [...gone, ...without(deleted, memo.deleted)] : deleted;
  if (memo && edited.length > 0) await restoreEntries(remembering, tracked, edited);
  await stage(remembering, { present, deleted: removed });
  const index = readFileIfPresent(copy);
  if (memo && index?.equals(memo.index)) return { tree: memo.tree, changes: memo.changes.map(changeIn) };

  // The index is kept as it is before `write-tree`, which makes it name trees that only this look has.
  const writtenAt = Math.floor(statSync(copy, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const staged = await writeStagedTree(remembering, base);
  const changes = staged.changes.map(lineOf);
  if (index) saveMemo(path, { stamp, writtenAt, present, deleted, tree: staged.tree, changes }, index);
  return staged;
}

/** The file has a line with the stamp and a checksum, a line of JSON, and then the index. */
function saveMemo(path: string, notes: Notes, index: Buffer): void {
  const body = Buffer.concat([Buffer.from(`${JSON.stringify(notes)}\n`, 'latin1'), index]);
  ignoring([], () => savePrivateFile(path, [labelOf(notes.stamp, body), body], { durable: false }));
}

function readMemo(path: string, stamp: string): Memo | undefined {
  const file = ignoring([], () => readFileSync(path));
  if (!file) return undefined;
  const body = file.subarray(file.indexOf(10) + 1);
  if (!file.subarray(0, file.length - body.length).equals(labelOf(stamp, body))) return undefined;
  const newline = body.indexOf(10);
  return { ...JSON.parse(body.toString('latin1', 0, newline)), index: body.subarray(newline + 1) };
}

function labelOf(stamp: string, body: Buffer): Buffer {
  return Buffer.from(`${stamp} ${crc32(body)}\n`);
}

/** All besides the files themselves that can change the answer: the base, the real index, the config and the attributes. */
function stampOf(repository: Repository, base: string, index: Buffer | undefined, names: string[]): string {
  const { commonDir, config, git } = repository;
  const { env } = git;
  const own = names
    .filter((name) => name.endsWith('.gitattributes'))
    .map((name) => join(git.cwd, String(bytesOf(name))));
  const user =
    config.get('core.attributesfile')?.replace(/^~/, env.HOME ?? '') ??
    join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git/attributes');
  const files = [join(commonDir, 'info/attributes'), join(git.cwd, '.gitattributes'), user, ...own];
  const states = files.map((path) => {
    const { ino = 0, size = 0, ctimeMs = 0 } = ignoring([], () => statSync(path)) ?? {};
    return [path, ino, size, String(ctimeMs)];
  });
  return digestOf([FORM, base, sha256(index ?? ''), states, [...config]]);
}

/**
 * Under `text=auto`, git reads a tracked file's blob to decide on its line ends, and the memo's blobs were never stored. A file
 * that was only touched has the same entry in both, and keeps the times that spare hashing it.
 */
async function restoreEntries(git: Git, tracked: string, paths: string[]): Promise<void> {
  const wanted = new Set(paths);
  const entriesIn = (listing: string): string[] => listing.split('\0').filter((line) => wanted.has(pathIn(line)));
  const remembered = await git.bytes(['ls-files', '-z', '-v', '--stage']);
  const entries = without(entriesIn(tracked), entriesIn(remembered.toString('latin1')));
  if (entries.length === 0) return;
  const removals = entries.map((line) => `0 ${'0'.repeat(40)}\t${pathIn(line)}`);
  // `ls-files -v` puts a tag and a space before each entry.
  const lines = [...removals, ...entries.map((line) => line.slice(2))];
  await git.bytes(['update-index', '-z', '--index-info'], { input: bytesOf(`${lines.join('\0')}\0`) });
}

function pathIn(line: string): string {
  return line.slice(line.indexOf('\t') + 1);
}

function pathsIn(listing: string): string[] {
  return listing.split('\0').map(pathIn);
}

function without(names: string[], others: string[]): string[] {
  // Most looks find the same paths in the same order.
  if (names.every((name, index) => name === others[index])) return [];
  const excluded = new Set(others);
  return names.filter((name) => !excluded.has(name));
}

/** The side before, the side after and the path. Strings are read back much faster than as many objects. */
function lineOf({ before, after, path }: TreeChange): string {
  const side = (entry: TreeChange['before']): string => (entry ? entry.mode + entry.oid : '');
  return `${side(before)} ${side(after)} ${path.toString('latin1')}`;
}

function changeIn(line: string): TreeChange {
  const side = (text: string): TreeChange['before'] =>
    text ? { mode: text.slice(0, -40), oid: text.slice(-40) } : null;
  const first = line.indexOf(' ');
  const second = line.indexOf(' ', first + 1);
  return {
    path: bytesOf(line.slice(second + 1)),
    before: side(line.slice(0, first)),
    after: side(line.slice(first + 1, second)),
  };
}

function bytesOf(path: string): Buffer {
  return Buffer.from(path, 'latin1');
}
