import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { ignoring } from '../../../files.js';

const MOST_BYTES = 1024 * 1024;

/** Reads a file that a confined program may have replaced. A link, a pipe or a huge file counts as missing. */
export function readUntrusted(path: string): string | undefined {
  const fd = ignoring([], () => openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile() || stats.size > MOST_BYTES) return undefined;
    const bytes = Buffer.alloc(stats.size);
    return bytes.toString('utf8', 0, readSync(fd, bytes, 0, bytes.length, 0));
  } finally {
    closeSync(fd);
  }
}
