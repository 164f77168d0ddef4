import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { isSystemError } from './errors.js';

type Content = string | Uint8Array;

export interface SaveOptions {
  /** Wait until the bytes are on disk. On by default. */
  durable?: boolean;
  /** Leave a file that exists as it is, so that the first of several writers wins. */
  keepExisting?: boolean;
}

/** Saves a file that only its owner can read. Readers see all of it or none. */
export function savePrivateFile(path: string, data: Content | Iterable<Content>, options: SaveOptions = {}): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  withDraft(path, data, { mode: 0o600, durable: options.durable }, (draft) => {
    if (options.keepExisting) ignoring(['EEXIST'], () => linkSync(draft, path));
    else renameSync(draft, path);
  });
}

/** Saves one of the user's files, all of it or none. A link to it stays, and so does its mode; `mode` is a new file's. */
export function replaceFile(path: string, data: Content, mode = 0o666): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  // A rename would do away with a device, a pipe, or a link to a file that is yet to be made.
  if (stats ? !stats.isFile() : lstatSync(path, { throwIfNoEntry: false })) {
    writeFileSync(path, data, { mode });
    return;
  }
  const target = stats ? realpathSync(path) : path;
  withDraft(target, data, { mode: stats ? 0o600 : mode }, (draft) => {
    if (stats) chmodSync(draft, stats.mode);
    renameSync(draft, target);
  });
}

/** Makes a file for the user, all of it or none. Throws EEXIST rather than replace one. */
export function createFile(path: string, data: Content): void {
  withDraft(path, data, { mode: 0o666 }, (draft) => {
    try {
      linkSync(draft, path);
    } catch (error) {
      // Some disks, such as a memory stick's, have no hard links.
      if (!isSystemError(error, 'EPERM', 'ENOTSUP', 'ENOSYS')) throw error;
      copyFileSync(draft, path, constants.COPYFILE_EXCL);
    }
  });
}

/** Writes a whole copy beside `path`, for `publish` to give its name to. */
function withDraft(
  path: string,
  data: Content | Iterable<Content>,
  { mode, durable = true }: { mode: number; durable?: boolean },
  publish: (draft: string) => void,
): void {
  const draft = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  const fd = openSync(draft, 'wx', mode);
  try {
    try {
      for (const chunk of typeof data === 'string' || data instanceof Uint8Array ? [data] : data)
        writeFileSync(fd, chunk);
      if (durable) fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    publish(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Removes a file or a whole folder, even with read-only folders in it, as Go's cache has. No link is followed. */
export function removeTree(path: string | Buffer): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (!isSystemError(error, 'EACCES', 'EPERM', 'ENOTEMPTY')) throw error;
    unlockFolders(Buffer.from(path));
    rmSync(path, { recursive: true, force: true });
  }
}

/** Paths are bytes here, since a name need not be UTF-8. */
function unlockFolders(path: Buffer): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, 'buffer')) unlockFolders(Buffer.concat([path, Buffer.from('/'), name]));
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

/** What this program has saved as JSON. A crash can leave such a file with any content, which counts as none. */
export function readSavedJson<Saved>(path: string): Saved | undefined {
  const text = readFileIfPresent(path)?.toString() ?? '';
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
