// Files that users hand to a command.
import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { invalid, isSystemError } from '../errors.js';
import { assertBytesWithin } from '../limits.js';

/** Reads a file or a stream, and refuses it for being over `limit` as soon as it has more than `cutOff` bytes. */
export async function readInput(
  source: string | Readable,
  field: string,
  limit: number,
  cutOff: number = limit,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of typeof source === 'string'
      ? createReadStream(source, { highWaterMark: 1 << 20 })
      : source) {
      size += chunk.length;
      if (size > cutOff) assertBytesWithin(field, size, limit);
      chunks.push(chunk);
    }
  } catch (cause) {
    if (!isSystemError(cause)) throw cause;
    throw invalid('unreadable-file', `cannot read ${field}: ${cause.message}`, { data: { field }, cause });
  }
  return Buffer.concat(chunks);
}

/** UTF-8 text, the same with or without a byte order mark and whatever its line endings. */
export function decodeText(bytes: Uint8Array, field: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch (cause) {
    throw invalid('not-utf8', `${field} is not UTF-8 text`, { data: { field }, hint: 'save the file as UTF-8', cause });
  }
}
