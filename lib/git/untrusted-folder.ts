// Reads a folder that a confined program may be changing at this very moment. Only plain files that lie in it are read: no
// link is followed, at any step of a path, and no FIFO or device is waited on. Anything else counts as absent.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { type HandoffError, refused } from '../errors.js';
import { ignoring } from '../files.js';
import { realPath } from './paths.js';

const MIB = 1024 * 1024;
const MOST_ENTRIES = 500_000;
const MOST_DEPTH = 32;
/** macOS can refuse a link at any step of a path. Node has no name for that flag. */
const O_NOFOLLOW_ANY = 0x2000_0000;
const NO_LINKS = process.platform === 'darwin' ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW;

export function tooLarge(what: string, mostBytes: number): HandoffError {
  return refused('too-large', `cannot take ${what} out of the sandbox: the limit is ${mostBytes / MIB} MiB`, {
    hint: 'take the large files out of the commits, and have git ignore them',
  });
}

export class UntrustedFolder {
  private readonly path: string;
  private readonly what: string;
  private readonly mostBytes: number;
  private readBytes = 0;

  /** `path` must have no link in it. All reads together are limited to `mostBytes`, and `what` names them in the refusal. */
  constructor(path: string, what: string, mostBytes: number) {
    this.path = path;
    this.what = what;
    this.mostBytes = mostBytes;
  }

  read(name: string): Buffer | undefined {
    const chunks = this.chunksOf(name);
    return chunks && Buffer.concat([...chunks]);
  }

  /** The caller must read the chunks, which closes the file. */
  chunksOf(name: string): Iterable<Buffer> | undefined {
    const fd = this.open(join(this.path, name));
    return fd === undefined ? undefined : this.chunks(fd);
  }

  /** The files in one of its folders, at any depth, by their paths from the top. */
  list(folder: string): string[] {
    const files: string[] = [];
    const pending = [folder];
    let entries = 0;
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const path = join(this.path, next);
      if (next.split('/').length > MOST_DEPTH || ignoring([], () => realPath(path)) !== path) continue;
      for (const entry of ignoring([], () => readdirSync(path, { withFileTypes: true })) ?? []) {
        if (++entries > MOST_ENTRIES) throw tooLarge(this.what, this.mostBytes);
        if (entry.isDirectory()) pending.push(`${next}/${entry.name}`);
        else if (entry.isFile()) files.push(`${next}/${entry.name}`);
      }
    }
    return files.sort();
  }

  private open(path: string): number | undefined {
    if (ignoring([], () => realPath(path) === path && lstatSync(path).isFile()) !== true) return undefined;
    const fd = ignoring([], () => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | NO_LINKS));
    if (fd === undefined) return undefined;
    // A folder above it may have become a link since the first look, so the system is asked what it has opened. A file
    // that git has just replaced is still the right one.
    const opened = process.platform === 'linux' ? readlinkSync(`/proc/self/fd/${fd}`) : path;
    if (fstatSync(fd).isFile() && [path, `${path} (deleted)`].includes(opened)) return fd;
    closeSync(fd);
    return undefined;
  }

  private *chunks(fd: number): Iterable<Buffer> {
    try {
      const { size } = fstatSync(fd);
      this.readBytes += size;
      if (this.readBytes > this.mostBytes) throw tooLarge(this.what, this.mostBytes);
      for (let left = size; left > 0; ) {
        const chunk = Buffer.allocUnsafe(Math.min(left, MIB));
        const length = readSync(fd, chunk);
        if (length === 0) return;
        left -= length;
        yield chunk.subarray(0, length);
      }
    } finally {
      closeSync(fd);
    }
  }
}
