import {
  closeSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { isSystemError } from './errors.js';

export interface SaveOptions {
  /** Wait until the bytes are on disk. On by default. */
  durable?: boolean;
  /** Leave a file that exists as it is, so that the first of several writers wins. */
  keepExisting?: boolean;
}

/** Saves a file that only its owner can read. Readers see all of it or none. */
export function savePrivateFile(
  path: string,
  data: string | Uint8Array | Iterable<string>,
  options: SaveOptions = {},
): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  const fd = openSync(draft, 'wx', 0o600);
  try {
    try {
      for (const chunk of typeof data === 'string' || data instanceof Uint8Array ? [data] : data)
        writeFileSync(fd, chunk);
      if (options.durable ?? true) fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    if (options.keepExisting) ignoring(['EEXIST'], () => linkSync(draft, path));
    else renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function readFileIfPresent(path: string): Buffer | undefined {
  return ifPresent(() => readFileSync(path));
}

/** Gives undefined where the file or folder that `use` touches does not exist. */
export function ifPresent<Result>(use: () => Result): Result | undefined {
  return ignoring(['ENOENT', 'ENOTDIR'], use);
}

/** Gives undefined where `use` fails with one of these system errors, or with any if the list is empty. */
export function ignoring<Result>(codes: string[], use: () => Result): Result | undefined {
  try {
    return use();
  } catch (error) {
    if (isSystemError(error, ...codes)) return undefined;
    throw error;
  }
}
