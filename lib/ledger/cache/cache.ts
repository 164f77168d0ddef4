// Boards that were verified before, by commit. All of it can be deleted at any time, and it needs no lock.
//
// Each board is a small head file, which holds the latest changes and names the segments under them. When the changes
// outgrow the head they become a segment, and segments of like size are merged, so a write costs the same at any size.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent, ignoring, savePrivateFile } from '../../files.js';
import { CACHE_VERSION } from '../../generated/version.js';
import type { Repository } from '../../git/repository.js';
import { HOUR, MINUTE } from '../../limits.js';
import { Board } from '../../model/board.js';
import { DELETED, mergeRows, NO_RECORDS, Overlay, type Row } from '../../model/records.js';
import { sha256 } from '../../signing/canonical.js';
import { privatePath } from '../context.js';
import { flatten, Segments } from './layers.js';
import { formatRows, parseRows, Segment } from './segment.js';

/** A ledger as it stands at one commit, verified. */
export interface Ledger {
  tip: string;
  /** The last commit that was not rejected, and its tree, on which the next writer builds. */
  valid: { commit: string; tree: string };
  board: Board;
}

interface Head {
  valid: Ledger['valid'];
  segments: { name: string; size: number }[];
}

const HEAD_BYTES = 48 * 1024;
const SPARE_HEADS = 3;
const MERGE_RATIO = 4;
/** Another version of the program may share the clone, so its cache stays until it has long been idle. */
const IDLE_VERSION_MS = 30 * 24 * HOUR;

export class Cache {
  private readonly folder: string;

  constructor(repository: Pick<Repository, 'commonDir'>) {
    this.folder = privatePath(repository, 'cache', CACHE_VERSION);
  }

  tips(): Set<string> {
    return new Set(this.files().filter((name) => /^[0-9a-f]{40}$/.test(name)));
  }

  /** Undefined unless the head and all its segments are whole. */
  load(tip: string): Ledger | undefined {
    return ignoring([], () => {
      const { head, rows } = this.readHead(tip) ?? {};
      const segments = head?.segments.map(({ name }) => Segment.open(this.folder, name));
      if (!head || !segments?.every(({ size }, index) => size === head.segments[index]?.size)) return undefined;
      return {
        tip,
        valid: head.valid,
        board: new Board(new Overlay(new Segments(segments), new Map(parseRows(rows ?? '')))),
      };
    });
  }

  /** Saves a board if the disk allows it, and drops old ones except those at the tips in `keep`. */
  save({ tip, valid, board }: Ledger, keep: (string | null)[]): void {
    ignoring([], () => {
      let { changes, segments } = flatten(board.records);
      const bytes = sizeOf(changes);
      const flushes = bytes > HEAD_BYTES || segments[0]?.isScratch;
      if (flushes) [changes, segments] = [new Map(), this.flush(changes, bytes, segments)];
      const head: Head = { valid, segments: segments.map(({ name, size }) => ({ name, size })) };
      const text = `${JSON.stringify(head)}\n${[...formatRows(changes)].join('')}`;
      savePrivateFile(join(this.folder, tip), `${sha256(text)}${text}`, { durable: false });
      this.dropOldHeads([tip, ...keep]);
      if (flushes) this.dropUnusedFiles();
    });
  }

  clear(): void {
    rmSync(dirname(this.folder), { recursive: true, force: true });
  }

  private flush(changes: Map<string, string>, bytes: number, segments: Segment[]): Segment[] {
    let merging = 0;
    let total = bytes;
    for (const { size, isScratch } of segments) {
      if (!isScratch && size >= total * MERGE_RATIO) break;
      total += size;
      merging++;
    }
    const rest = segments.slice(merging);
    const rows = mergeRows(
      new Overlay(NO_RECORDS, changes).changedRows(''),
      new Segments(segments.slice(0, merging)).scan(''),
    );
    const name = `${randomBytes(8).toString('hex')}.segment`;
    savePrivateFile(join(this.folder, name), formatRows(rest.length > 0 ? rows : withoutDeleted(rows)));
    return [Segment.open(this.folder, name), ...rest];
  }

  /** The checksum stands in for waiting on the disk: a head that a crash tore is simply not there. */
  private readHead(tip: string): { head: Head; rows: string } | undefined {
    const file = ifPresent(() => readFileSync(join(this.folder, tip)));
    if (!file || file.toString('latin1', 0, 64) !== sha256(file.subarray(64))) return undefined;
    const newline = file.indexOf(10);
    return { head: JSON.parse(file.toString('utf8', 64, newline)), rows: file.toString('utf8', newline + 1) };
  }

  private dropOldHeads(keep: (string | null)[]): void {
    const spare = [...this.tips()]
      .filter((tip) => !keep.includes(tip))
      .map((tip) => ({ tip, age: ageOf(join(this.folder, tip)) }));
    for (const { tip } of spare.sort((one, other) => one.age - other.age).slice(SPARE_HEADS)) {
      rmSync(join(this.folder, tip), { force: true });
    }
  }

  /** A file that is still young may belong to a head that another process is about to save. */
  private dropUnusedFiles(): void {
    const tips = this.tips();
    const used = new Set([...tips].flatMap((tip) => this.readHead(tip)?.head.segments.map(({ name }) => name) ?? []));
    const unused = this.files().filter((name) => !tips.has(name) && !used.has(name));
    for (const name of unused) removeIfOlder(join(this.folder, name), MINUTE);
    for (const version of readdirSync(dirname(this.folder))) {
      if (version !== CACHE_VERSION) removeIfOlder(join(dirname(this.folder), version), IDLE_VERSION_MS);
    }
  }

  private files(): string[] {
    return ignoring([], () => readdirSync(this.folder)) ?? [];
  }
}

function sizeOf(changes: Map<string, string>): number {
  let size = 0;
  for (const [key, value] of changes) size += key.length + value.length;
  return size;
}

function* withoutDeleted(rows: Iterable<Row>): Iterable<Row> {
  for (const row of rows) if (row[1] !== DELETED) yield row;
}

function ageOf(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function removeIfOlder(path: string, ageMs: number): void {
  if (ageOf(path) > ageMs) rmSync(path, { recursive: true, force: true });
}
