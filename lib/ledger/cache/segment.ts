// A segment is a file of sorted `key TAB value` lines that never changes. It is searched in place, so opening one costs
// the same at any size.
import { randomBytes } from 'node:crypto';
import { appendFileSync, statSync } from 'node:fs';
import { type SaveOptions, savePrivateFile } from '../../files.js';
import type { Row } from '../../model/records.js';
import { CONTENT_BYTES, PagedFile, Paginator, paginate } from './pages.js';

const SCAN_BYTES = 128 * 1024;
/** Each read is turned into text before the next, so all can share one buffer. Allocating costs more than reading. */
const ROOM = Buffer.allocUnsafe(32 * 1024);

// A descriptor is closed only when its segment is collected, which can take long, so boards share the segments that are already open.
const opened = new Map<string, WeakRef<Segment>>();

interface Line {
  key: string;
  offset: number;
}

export class Segment extends PagedFile {
  readonly name: string;
  /** The segment lies outside the cache's folder, so no head can name it. */
  readonly isScratch: boolean = false;
  /** The probes that have been read are kept, as every search starts with the same ones. */
  private readonly probes = new Map<number, Line | undefined>();

  static open(folder: string, name: string): Segment {
    const path = `${folder}/${name}`;
    const known = opened.get(path)?.deref();
    if (known?.changedAt === statSync(path).ctimeMs) return known;
    const segment = new Segment(folder, name);
    opened.set(path, new WeakRef(segment));
    return segment;
  }

  static save(folder: string, name: string, rows: Iterable<Row>, options?: SaveOptions): void {
    savePrivateFile(`${folder}/${name}`, paginate(name, formatRows(rows)), options);
  }

  /** Saves rows that arrive as text. No head names the file until it is whole. */
  static async receive(folder: string, text: AsyncIterable<Buffer>): Promise<Segment> {
    const name = Segment.newName();
    const path = `${folder}/${name}`;
    const pages = new Paginator(name);
    savePrivateFile(path, '', { durable: false });
    for await (const piece of text) appendFileSync(path, pages.add(piece));
    appendFileSync(path, pages.end());
    return Segment.open(folder, name);
  }

  static newName(): string {
    return `${randomBytes(8).toString('hex')}.segment`;
  }

  constructor(folder: string, name: string) {
    super(`${folder}/${name}`);
    this.name = name;
  }

  get(key: string): string | undefined {
    const [start, end] = this.bounds(key);
    // Reading from the newline before `start` makes every line begin with one.
    const block =
      start === 0 ? Buffer.concat([Buffer.of(10), this.read(0, end)]) : this.read(start - 1, end - start + 1, ROOM);
    const found = block.indexOf(`\n${key}\t`);
    if (found < 0) return undefined;
    const value = found + key.length + 2;
    return block.toString('utf8', value, block.indexOf(10, value));
  }

  *scan(prefix: string): Iterable<Row> {
    for (const row of this.rowsFrom(this.bounds(prefix)[0])) {
      if (row[0].startsWith(prefix)) yield row;
      else if (row[0] > prefix) return;
    }
  }

  /** A short run of whole lines, within which `key` is or would be. */
  private bounds(key: string): [start: number, end: number] {
    let start = 0;
    let end = this.size;
    // It halves by pages, as a probe that starts inside one would have to check two.
    for (let low = 0, high = Math.ceil(end / CONTENT_BYTES); high - low > 1; ) {
      const middle = (low + high) >> 1;
      const line = this.lineAfter(middle * CONTENT_BYTES);
      if (line && line.key <= key) {
        low = middle;
        start = line.offset;
      } else {
        high = middle;
        end = line?.offset ?? end;
      }
    }
    return [start, end];
  }

  private lineAfter(offset: number): Line | undefined {
    if (!this.probes.has(offset)) this.probes.set(offset, this.probe(offset));
    return this.probes.get(offset);
  }

  private probe(offset: number): Line | undefined {
    for (let length = CONTENT_BYTES; ; length *= 4) {
      const block = this.read(offset, length, ROOM);
      const start = block.indexOf(10) + 1;
      const tab = start > 0 ? block.indexOf(9, start) : -1;
      if (tab >= 0) return { key: block.toString('latin1', start, tab), offset: offset + start };
      if (block.length < length) return undefined;
    }
  }

  private *rowsFrom(start: number): Iterable<Row> {
    for (let offset = start, length = CONTENT_BYTES; offset < this.size; ) {
      const block = this.read(offset, length, ROOM);
      const whole = block.lastIndexOf(10) + 1;
      if (whole === 0 && block.length < length) return;
      yield* parseRows(block.toString('utf8', 0, whole));
      offset += whole;
      if (whole === 0 || length < SCAN_BYTES) length *= 2;
    }
  }
}

export function* parseRows(text: string): Iterable<Row> {
  for (let start = 0, end = text.indexOf('\n'); end >= 0; start = end + 1, end = text.indexOf('\n', start)) {
    const tab = text.indexOf('\t', start);
    yield [text.slice(start, tab), text.slice(tab + 1, end)];
  }
}

/** Rows as text, in pieces large enough to write. */
export function* formatRows(rows: Iterable<Row>): Iterable<string> {
  let piece = '';
  for (const [key, value] of rows) {
    piece += `${key}\t${value}\n`;
    if (piece.length < SCAN_BYTES) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
