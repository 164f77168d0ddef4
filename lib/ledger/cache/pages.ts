// A file of pages that each end in a checksum, so that a reader can check the part that it reads and leave the rest.
import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { crc32 } from 'node:zlib';
import { HandoffError, unavailable } from '../../errors.js';
import { ignoring } from '../../files.js';

const PAGE_BYTES = 4096;
const CHECKSUM_BYTES = 4;
export const CONTENT_BYTES = PAGE_BYTES - CHECKSUM_BYTES;
const PAGES_AT_ONCE = 64;

// Boards are plain values with no `close`. A long-lived process gets its descriptors back as it drops them.
const descriptors = new FinalizationRegistry<number>((fd) => closeSync(fd));

export class PagedFile {
  /** The length of the content, without the checksums. */
  readonly size: number;
  /** The file's `ctime` when it was opened. Any write through the file system changes it. */
  readonly changedAt: number;
  private readonly path: string;
  private readonly fd: number;
  private readonly seed: number;

  /** The open file stays readable even if another process deletes it. */
  constructor(path: string) {
    this.path = path;
    this.fd = openSync(path, 'r');
    descriptors.register(this, this.fd);
    const { size, ctimeMs } = fstatSync(this.fd);
    this.size = size - CHECKSUM_BYTES * Math.ceil(size / PAGE_BYTES);
    this.changedAt = ctimeMs;
    this.seed = crc32(basename(path));
  }

  /**
   * Gives less only at the end of the content. A damaged file is deleted, so that the next reader rebuilds it. The result
   * lies in `room`, if that is large enough.
   */
  read(offset: number, length: number, room?: Buffer): Buffer {
    const content = this.readChecked(offset, length, room);
    if (content) return content;
    ignoring([], () => rmSync(this.path));
    throw unavailable('cache-damaged', `the cache file '${this.path}' is damaged, so nothing was taken from it`, {
      hint: "the next command rebuilds the cache; before you repeat a write, look for it in 'git handoff log'",
    });
  }

  /** Reads and checks every page. */
  isIntact(): boolean {
    const step = PAGES_AT_ONCE * CONTENT_BYTES;
    for (let offset = 0; offset < this.size; offset += step) if (!this.readChecked(offset, step)) return false;
    return true;
  }

  private readChecked(offset: number, length: number, room?: Buffer): Buffer | undefined {
    const end = Math.min(offset + length, this.size);
    const first = Math.floor(offset / CONTENT_BYTES);
    const count = Math.max(0, Math.ceil(end / CONTENT_BYTES) - first);
    const bytes = count * PAGE_BYTES;
    const pages = room && room.length >= bytes ? room : Buffer.allocUnsafe(bytes);
    const got = ignoring(['EIO', 'EISDIR'], () => readSync(this.fd, pages, 0, bytes, first * PAGE_BYTES)) ?? 0;
    for (let index = 0; index < count; index++) {
      const from = index * PAGE_BYTES;
      const to = from + Math.min(CONTENT_BYTES, this.size - (first + index) * CONTENT_BYTES);
      if (got < to + CHECKSUM_BYTES) return undefined;
      if (pages.readUInt32BE(to) !== checksum(pages.subarray(from, to), this.seed, first + index)) return undefined;
      if (index > 0) pages.copyWithin(index * CONTENT_BYTES, from, to);
    }
    return pages.subarray(offset - first * CONTENT_BYTES, end - first * CONTENT_BYTES);
  }
}

/** Turns content, piece by piece, into the bytes of a paged file of this name. */
export class Paginator {
  private readonly seed: number;
  private page = 0;
  private rest: Buffer = Buffer.alloc(0);

  constructor(name: string) {
    this.seed = crc32(name);
  }

  add(piece: Buffer): Buffer {
    const bytes = Buffer.concat([this.rest, piece]);
    const whole = bytes.length - (bytes.length % CONTENT_BYTES);
    this.rest = bytes.subarray(whole);
    return this.seal(bytes.subarray(0, whole));
  }

  end(): Buffer {
    return this.seal(this.rest);
  }

  private seal(bytes: Buffer): Buffer {
    const pages = Buffer.allocUnsafe(bytes.length + CHECKSUM_BYTES * Math.ceil(bytes.length / CONTENT_BYTES));
    for (let from = 0, to = 0; from < bytes.length; from += CONTENT_BYTES) {
      const part = bytes.subarray(from, from + CONTENT_BYTES);
      to = pages.writeUInt32BE(checksum(part, this.seed, this.page++), to + part.copy(pages, to));
    }
    return pages;
  }
}

export function* paginate(name: string, content: Iterable<string>): Iterable<Buffer> {
  const pages = new Paginator(name);
  for (const text of content) yield pages.add(Buffer.from(text));
  yield pages.end();
}

/** Runs a read again if it met a damaged page, which the second run replaces from the ledger. */
export function retryingDamage<Result>(read: () => Promise<Result>): Promise<Result> {
  return read().catch((error: unknown) => {
    if (error instanceof HandoffError && error.code === 'cache-damaged') return read();
    throw error;
  });
}

/** It also covers the file's name and the page's number, so a sound page in the wrong place fails too. */
function checksum(content: Buffer, seed: number, page: number): number {
  return crc32(content, (seed + page) >>> 0);
}
