import { closeSync, openSync, readSync, statSync } from 'node:fs';

const SIGNATURE = /^# v[23] git bundle\n/;
const SIGNATURE_BYTES = 16;

/** Ask this before git reads a file. git would take any other for a link to a repository, or read all of it into memory. */
export function startsAsBundle(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const start = Buffer.alloc(SIGNATURE_BYTES);
  const fd = openSync(path, 'r');
  try {
    readSync(fd, start);
  } finally {
    closeSync(fd);
  }
  return SIGNATURE.test(start.toString('latin1'));
}
