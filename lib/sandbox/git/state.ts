// What a git folder holds beside its objects, read from its files without starting git.
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { savePrivateFile } from '../../files.js';
import { UntrustedFolder } from '../../git/untrusted-folder.js';

const MOST_STATE_BYTES = 512 * 1024 * 1024;
export const OBJECT_ID = /^(?!0{40})[0-9a-f]{40}$/;
/** The refs that a sandbox is shown. The ledger's are not among them. */
export const SHOWN_REFS = ['refs/heads', 'refs/tags', 'refs/remotes', 'refs/bisect', 'refs/rewritten'];
const REF_NAME = /^refs(\/(?!\.)((?!\.\.|@\{|\.lock(\/|$))[^\p{Cc} ~^:?*[\\/])+)+(?<!\.)$/u;
const REFLOG_LINE = /^[0-9a-f]{40} (?!0{40})[0-9a-f]{40} [^<>\0]*<[^<>\0]*> \d{1,12} [+-]\d{4}(\t[^\0]*)?$/;

/** What git keeps while a merge, a rebase, a cherry-pick or a bisection is under way. */
const OPERATION_FOLDERS = ['rebase-merge', 'rebase-apply', 'sequencer'];
const OPERATION_REFS = [
  'ORIG_HEAD',
  'MERGE_HEAD',
  'MERGE_AUTOSTASH',
  'AUTO_MERGE',
  'REBASE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'BISECT_HEAD',
  'BISECT_EXPECTED_REV',
];
const OPERATION_TEXTS = [
  'MERGE_MSG',
  'MERGE_MODE',
  'SQUASH_MSG',
  'BISECT_LOG',
  'BISECT_START',
  'BISECT_TERMS',
  'BISECT_NAMES',
  'BISECT_ANCESTORS_OK',
];

export type Files = Map<string, Buffer>;

export interface State {
  /** A commit's id, a ref's name, or null if it is neither. */
  head: string | null;
  /** A symbolic ref has 'ref: ' and the name of its target. */
  refs: Map<string, string>;
  /** The lines of HEAD's reflog, and of the stash's. */
  moves: string[];
  stash: string[];
  operation: Files;
  /** The index, with the parts of a split one. */
  index: Files;
}

export function stateFolder(path: string): UntrustedFolder {
  return new UntrustedFolder(path, "git's index and refs", MOST_STATE_BYTES);
}

export function isRefName(name: string): boolean {
  return REF_NAME.test(name);
}

export function readState(gitDir: string, sharedIndexes: string[]): State {
  const folder = stateFolder(gitDir);
  return {
    head: readHeadFile(folder),
    refs: readRefFiles(folder),
    moves: readReflogFile(folder, 'HEAD'),
    stash: readReflogFile(folder, 'refs/stash'),
    operation: readOperation(folder),
    index: readFiles(folder, ['index', ...sharedIndexes]),
  };
}

export function digestOfState({ head, refs, moves, stash, operation, index }: State): string {
  const hash = createHash('sha256').update(JSON.stringify([head, [...refs].sort(), moves, stash]));
  for (const [name, bytes] of [...operation, ...index]) hash.update(`${name}\0${bytes.length}\0`).update(bytes);
  return hash.digest('hex');
}

export function readHeadFile(folder: UntrustedFolder): string | null {
  const head = (folder.read('HEAD')?.toString().trim() ?? '').replace(/^ref: /, '');
  return OBJECT_ID.test(head) || (head.startsWith('refs/heads/') && isRefName(head)) ? head : null;
}

export function readRefFiles(folder: UntrustedFolder, under = SHOWN_REFS): Map<string, string> {
  // Loose refs are read first, because git writes the packed value before it deletes the loose one.
  const loose = under
    .flatMap((each) => folder.list(each))
    .map((name) => [name, folder.read(name)?.toString().trim() ?? ''] as const)
    .filter(([, value]) => OBJECT_ID.test(value) || (value.startsWith('ref: ') && isRefName(value.slice(5))));
  const packed = [...(folder.read('packed-refs')?.toString() ?? '').matchAll(/^([0-9a-f]{40}) (.+)$/gm)]
    .map(([, id = '', name = '']) => [name, id] as const)
    .filter(([name]) => under.some((each) => name.startsWith(`${each}/`)));
  return new Map([...packed, ...loose].filter(([name]) => isRefName(name)));
}

export function readReflogFile(folder: UntrustedFolder, ref: string): string[] {
  return (folder.read(`logs/${ref}`)?.toString() ?? '').split('\n').filter((line) => REFLOG_LINE.test(line));
}

/** The commit that a line of a reflog moved to. */
export function commitOfMove(line: string): string {
  return line.slice(41, 81);
}

export function readOperation(folder: UntrustedFolder): Files {
  // git writes through a symbolic ref, so an ORIG_HEAD that named the target would move the target.
  const refs = [...readFiles(folder, OPERATION_REFS)].filter(([, bytes]) => /^([0-9a-f]{40}\n)+$/.test(String(bytes)));
  const texts = [...OPERATION_TEXTS, ...OPERATION_FOLDERS.flatMap((each) => folder.list(each))];
  return new Map([...refs, ...readFiles(folder, texts)]);
}

/** `gitDir` must be out of any sandbox's reach. */
export function replaceOperation(gitDir: string, operation: Files): void {
  for (const name of [...OPERATION_FOLDERS, ...OPERATION_REFS, ...OPERATION_TEXTS])
    rmSync(join(gitDir, name), { recursive: true, force: true });
  writeFiles(gitDir, operation);
}

export function writeFiles(folder: string, files: Iterable<readonly [string, Buffer | string]>): void {
  for (const [name, content] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    savePrivateFile(join(folder, name), content, { durable: false });
  }
}

export function textOf(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

function readFiles(folder: UntrustedFolder, names: string[]): Files {
  const files: Files = new Map();
  for (const name of names) {
    const bytes = folder.read(name);
    if (bytes) files.set(name, bytes);
  }
  return files;
}
