// Reads and writes small loose objects without starting git. Alternates and every kind of trouble are left to git: each
// function here gives either a certain answer or none, and its caller then asks git.
import { createHash, randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { deflateSync, inflateSync } from 'node:zlib';
import { isSystemError } from '../errors.js';
import { ignoring } from '../files.js';
import type { Git } from './git.js';

export interface GitObject {
  oid: string;
  type: string;
  bytes: Buffer;
}

/** Above this size, the time that git takes to start no longer matters. */
export const SMALL_BYTES = 1024 * 1024;
const READ_ONLY = 0o444;

export function hashObject(type: string, bytes: Uint8Array): string {
  return createHash('sha1').update(headerOf(type, bytes)).update(bytes).digest('hex');
}

/** Undefined unless the object is a small loose file whose bytes match its id. */
export function readLoose(git: Git, oid: string): GitObject | undefined {
  const folder = objectFolder(git);
  if (!folder) return undefined;
  const path = pathOf(folder, oid);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? Infinity) > SMALL_BYTES) return undefined;
    const file = readFileSync(path);
    const inflated = inflateSync(file, { info: true, maxOutputLength: SMALL_BYTES }) as unknown as Inflated;
    // git takes a file with anything after the compressed data for damaged.
    if (inflated.engine.bytesWritten !== file.length) return undefined;
    const whole = inflated.buffer;
    if (createHash('sha1').update(whole).digest('hex') !== oid) return undefined;
    return { oid, type: whole.toString('latin1', 0, whole.indexOf(' ')), bytes: whole.subarray(whole.indexOf(0) + 1) };
  } catch {
    return undefined;
  }
}

/**
 * Stores objects as git does: each is written under a temporary name that `git gc` knows, flushed to disk, and renamed.
 * False means that some may not be stored, and that git must store them all.
 */
export async function writeLoose(git: Git, objects: GitObject[]): Promise<boolean> {
  const folder = git.folders?.takesLooseObjects && objectFolder(git);
  if (!folder || objects.some(({ bytes }) => bytes.length > SMALL_BYTES)) return false;
  // The flushes overlap, which makes them several times quicker than one after another.
  const outcomes = await Promise.allSettled(objects.map((object) => writeOne(folder, object)));
  const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
  for (const failure of failures) if (!isSystemError(failure)) throw failure;
  return failures.length === 0;
}

/** What `inflateSync` returns with the option `info`. */
interface Inflated {
  buffer: Buffer;
  engine: { bytesWritten: number };
}

async function writeOne(folder: string, { oid, type, bytes }: GitObject): Promise<void> {
  const path = pathOf(folder, oid);
  if (existsSync(path)) {
    // A fresh time keeps a concurrent `git gc` from pruning an old copy that nothing names yet.
    utimesSync(path, new Date(), new Date());
    return;
  }
  ignoring(['EEXIST'], () => mkdirSync(dirname(path)));
  const draft = join(dirname(path), `tmp_obj_${randomBytes(16).toString('hex')}`);
  const file = openSync(draft, 'wx', READ_ONLY);
  try {
    try {
      writeFileSync(file, deflateSync(Buffer.concat([headerOf(type, bytes), bytes]), { level: 1 }));
      await promisify(fsync)(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Undefined where the environment sends git's objects elsewhere, as in a quarantine. */
export function objectFolder({ folders, env }: Git): string | undefined {
  return folders && !env.GIT_OBJECT_DIRECTORY ? join(folders.commonDir, 'objects') : undefined;
}

function pathOf(folder: string, oid: string): string {
  return join(folder, oid.slice(0, 2), oid.slice(2));
}

function headerOf(type: string, bytes: Uint8Array): Buffer {
  return Buffer.from(`${type} ${bytes.length}\0`);
}
