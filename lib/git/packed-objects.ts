// Reads a small object from a pack without starting git, as gitformat-pack describes it. In a clone, the target's commit
// and its policy are packed, and nearly every command reads them. isomorphic-git would load each pack whole.
import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import type { Git } from './git.js';
import { type GitObject, hashObject, objectFolder, SMALL_BYTES } from './loose-objects.js';

/** `git gc --auto` keeps a repository below 50 packs. Past this many, git searches faster. */
const MOST_PACKS = 64;
const LONGEST_DELTA_CHAIN = 64;
const INDEX_HEADER = Buffer.from('ff744f6300000002', 'hex');
const FANOUT_END = INDEX_HEADER.length + 256 * 4;
const TYPES = [undefined, 'commit', 'tree', 'blob', 'tag'];
const DELTA_BY_OFFSET = 6;
/** The high bit of a byte says that a number goes on in the next one. */
const MORE = 0x80;

type Content = Omit<GitObject, 'oid'>;

/** Undefined unless the object is small and its bytes match its id. After any trouble, the caller must ask git. */
export function readPacked(git: Git, oid: string): GitObject | undefined {
  const objects = objectFolder(git);
  if (!objects) return undefined;
  try {
    const indexes = readdirSync(join(objects, 'pack')).filter((name) => name.endsWith('.idx'));
    for (const name of indexes.slice(0, MOST_PACKS)) {
      const index = join(objects, 'pack', name);
      const offset = withFile(index, (file) => findOffset(file, Buffer.from(oid, 'hex')));
      if (offset === undefined) continue;
      const content = withFile(index.replace(/idx$/, 'pack'), (file) => readEntry(file, offset, 0));
      return content && hashObject(content.type, content.bytes) === oid ? { oid, ...content } : undefined;
    }
  } catch {
    // A pack is damaged, or `git gc` has just removed it.
  }
  return undefined;
}

/** An index has counts by first byte, then the sorted ids, their checksums, their offsets, and the offsets past 2 GiB. */
function findOffset(index: number, id: Buffer): number | undefined {
  const head = readAt(index, 0, FANOUT_END);
  if (!head.subarray(0, INDEX_HEADER.length).equals(INDEX_HEADER)) return undefined;
  const countUpTo = (byte: number): number => (byte < 0 ? 0 : head.readUInt32BE(INDEX_HEADER.length + 4 * byte));
  const total = countUpTo(255);
  let low = countUpTo(id.readUInt8(0) - 1);
  let high = countUpTo(id.readUInt8(0));
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const order = readAt(index, FANOUT_END + 20 * middle, 20).compare(id);
    if (order < 0) low = middle + 1;
    else if (order > 0) high = middle;
    else {
      const offset = readAt(index, FANOUT_END + 24 * total + 4 * middle, 4).readUInt32BE();
      if (offset < 2 ** 31) return offset;
      return Number(readAt(index, FANOUT_END + 28 * total + 8 * (offset - 2 ** 31), 8).readBigUInt64BE());
    }
  }
  return undefined;
}

/** An entry has its type and size, for a delta the distance back to its base, and then its compressed data. */
function readEntry(pack: number, offset: number, depth: number): Content | undefined {
  const header = new Cursor(readAt(pack, offset, 32));
  const first = header.byte();
  const code = (first >> 4) & 7;
  const size = (first & 15) + (first & MORE ? 16 * header.size() : 0);
  const distance = code === DELTA_BY_OFFSET ? header.distance() : undefined;
  const type = TYPES[code];
  if ((!type && !distance) || size > SMALL_BYTES || depth > LONGEST_DELTA_CHAIN) return undefined;
  // The compressed length is not recorded. This is more than zlib can ever need, and it ignores what follows its data.
  const compressed = readAt(pack, offset + header.position, Math.ceil(size * 1.2) + 64);
  const data = inflateSync(compressed, { maxOutputLength: SMALL_BYTES });
  if (type) return { type, bytes: data };
  const base = readEntry(pack, offset - (distance as number), depth + 1);
  const bytes = base && applyDelta(base.bytes, data);
  return bytes && { type: base.type, bytes };
}

/** A delta has the sizes of its base and its result, and then instructions that each copy from the base or insert bytes. */
function applyDelta(base: Buffer, data: Buffer): Buffer | undefined {
  const delta = new Cursor(data);
  const baseSize = delta.size();
  const size = delta.size();
  if (baseSize !== base.length || size > SMALL_BYTES) return undefined;
  const result = Buffer.alloc(size);
  for (let filled = 0; delta.position < data.length; ) {
    const instruction = delta.byte();
    if (instruction & MORE) {
      const start = delta.sparseNumber(instruction & 15);
      const length = delta.sparseNumber((instruction >> 4) & 7) || 0x10000;
      filled += base.copy(result, filled, start, start + length);
    } else {
      filled += data.copy(result, filled, delta.position, delta.position + instruction);
      delta.position += instruction;
    }
  }
  return result;
}

/** Reads the three kinds of number that packs use. It throws at the end of its bytes. */
class Cursor {
  position = 0;
  private readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  byte(): number {
    return this.bytes.readUInt8(this.position++);
  }

  /** Seven bits to a byte, lowest first. */
  size(): number {
    const byte = this.byte();
    return byte & MORE ? byte - MORE + 128 * this.size() : byte;
  }

  /** Seven bits to a byte, highest first, with one added before each further byte. */
  distance(): number {
    let value = -1;
    for (let byte = MORE; byte & MORE; ) {
      byte = this.byte();
      value = (value + 1) * 128 + (byte & ~MORE);
    }
    return value;
  }

  /** Lowest byte first. Each bit of `present` says whether that byte is stored, or is zero. */
  sparseNumber(present: number): number {
    let value = 0;
    for (let place = 0; place < 4; place++) if (present & (1 << place)) value += this.byte() * 256 ** place;
    return value;
  }
}

function readAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

function withFile<Result>(path: string, use: (file: number) => Result): Result {
  const file = openSync(path, 'r');
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}
