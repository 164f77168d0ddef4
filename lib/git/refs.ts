import { unavailable } from '../errors.js';
import { type Git, gitFailure } from './git.js';
import { lockedOut, WAIT_FOR_LOCKS } from './locks.js';
import { peekRef } from './on-disk.js';

export interface RefUpdate {
  ref: string;
  /** Null deletes the ref. */
  to: string | null;
  /** What the ref must still be. Null means that it must not exist. */
  from: string | null;
}

const ZERO = '0'.repeat(40);

/** The refs at or under each of these names. */
export async function readRefs(git: Git, ...names: string[]): Promise<Map<string, string>> {
  const args = ['for-each-ref', '--format=%(objectname) %(refname)', ...names];
  const result = await git.run(args);
  if (result.status !== 0) throw gitFailure(args, result);
  // git lists a broken ref as if it were absent, and an absent ledger would invite a new store.
  const broken = /ignoring broken ref (\S+)/.exec(result.stderr)?.[1];
  if (broken && names.some((name) => broken.startsWith(name))) {
    throw unavailable('broken-ref', `ref '${broken}' is broken`, { hint: "run 'git fsck'" });
  }
  const lines = result.stdout.toString().split('\n').slice(0, -1);
  return new Map(lines.map((line) => [line.slice(41), line.slice(0, 40)]));
}

export async function readRef(git: Git, ref: string): Promise<string | null> {
  const onDisk = peekRef(git.folders, ref);
  return onDisk ? onDisk.id : ((await readRefs(git, ref)).get(ref) ?? null);
}

/** The ref that a symbolic ref, such as HEAD, points at. Undefined for any other ref. */
export async function readSymbolicRef(git: Git, ref: string): Promise<string | undefined> {
  const onDisk = peekRef(git.folders, ref);
  if (!onDisk) return git.textIfAny(['symbolic-ref', '-q', ref]);
  return onDisk.name === ref ? undefined : onDisk.name;
}

/** Moves all of the refs or none. False means that one of them had moved first, and the caller should look again. */
export async function swapRefs(git: Git, ...updates: RefUpdate[]): Promise<boolean> {
  // With `commit` at the end, git drops the transaction if we die while writing it.
  const lines = [
    'start',
    ...updates.map(({ ref, to, from }) => `update ${ref} ${to ?? ZERO} ${from ?? ZERO}`),
    'commit',
    '',
  ];
  const args = [...WAIT_FOR_LOCKS, 'update-ref', '--stdin'];
  const result = await git.run(args, { input: lines.join('\n'), finishRegardless: true });
  if (result.status === 0) return true;
  const now = await readRefs(git, ...updates.map(({ ref }) => ref));
  // git can be killed after the refs have moved.
  if (updates.every(({ ref, to }) => (now.get(ref) ?? null) === to)) return true;
  if (updates.some(({ ref, from }) => (now.get(ref) ?? null) !== from)) return false;
  throw lockedOut(result) ?? gitFailure(args, result);
}
