// Boards that were verified before, by commit. All of it can be deleted at any time, and it needs no lock.
//
// Each board is a small head file, which holds the latest changes and names the segments under them. When the changes
// outgrow the head they become a segment, and segments of like size are merged, so a write costs the same at any size.
//
// Nothing is taken from a file without its checksum. A board whose damage shows when it is loaded counts as not cached,
// and so is rebuilt unnoticed. Only silent decay inside a large segment shows later, as the error `cache-damaged`.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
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
  segments: { name: string; size: number; changedAt: number }[];
}

const HEAD_BYTES = 48 * 1024;
/** A segment up to this size takes under a millisecond to check, so it is always checked whole before it is used. */
const SMALL_SEGMENT_BYTES = 512 * 1024;
const SPARE_HEADS = 3;
const MERGE_RATIO = 4;
/** Another version of the program may share the clone, so its cache stays until it has long been idle. */
const IDLE_VERSION_MS = 30 * 24 * HOUR;

/** The open segments that this process has checked whole. */
const intact = new WeakSet<Segment>();

export class Cache {
  readonly folder: string;

  constructor(repository: Pick<Repository, 'commonDir'>) {
    this.folder = privatePath(repository, 'cache', CACHE_VERSION);
  }

  tips(): Set<string> {
    return new Set(this.files().filter((name) => /^[0-9a-f]{40}$/.test(name)));
  }

  /** Undefined unless the head and all its segments are whole. */
  load(tip: string, { writeNothing = false } = {}): Ledger | undefined {
    return ignoring([], () => {
      const { head, rows = '' } = this.readHead(tip) ?? {};
      if (!head) return undefined;
      const segments: Segment[] = [];
      let outdated = false;
      for (const { name, size, changedAt } of head.segments) {
        const segment = Segment.open(this.folder, name);
        const isSmall = size <= SMALL_SEGMENT_BYTES;
        const wasTouched = segment.changedAt !== changedAt;
        if (segment.size !== size) return undefined;
        if ((isSmall || wasTouched) && !intact.has(segment)) {
          if (!segment.isIntact()) return undefined;
          intact.add(segment);
        }
        outdated ||= wasTouched && !isSmall;
        segments.push(segment);
      }
      // Copying a clone touches every file. The new times are noted, so that only one command pays for checking them.
      if (outdated && !writeNothing) ignoring([], () => this.writeHead(tip, head.valid, segments, rows));
      const records = new Overlay(new Segments(segments), new Map(parseRows(rows)));
      return { tip, valid: head.valid, board: new Board(records) };
    });
  }

  /** Saves a board if the disk allows it, and drops old ones except those at the tips in `keep`. */
  save({ tip, valid, board }: Ledger, keep: (string | null)[]): void {
    ignoring([], () => {
      let { changes, segments } = flatten(board.records);
      const bytes = sizeOf(changes);
      const flushes = bytes > HEAD_BYTES || segments[0]?.isScratch;
      if (flushes) {
        segments = this.flush(changes, bytes, segments);
        changes = new Map();
      }
      this.writeHead(tip, valid, segments, [...formatRows(changes)].join(''));
      this.dropOldHeads([tip, ...keep]);
      if (flushes) this.dropUnusedFiles();
    });
  }

  /** Reads every file that a board uses, and gives the paths of those that fail their checksums. */
  damagedFiles(): string[] {
    const damaged: string[] = [];
    const sizes = new Map<string, number>();
    const check = (name: string, isIntact: () => boolean): void => {
      const path = join(this.folder, name);
      if (!ignoring([], isIntact) && existsSync(path)) damaged.push(path);
    };
    for (const tip of this.tips()) {
      check(tip, () => {
        const head = this.readHead(tip)?.head;
        for (const { name, size } of head?.segments ?? []) sizes.set(name, size);
        return head !== undefined;
      });
    }
    for (const [name, size] of sizes) {
      check(name, () => {
        const segment = Segment.open(this.folder, name);
        return segment.size === size && segment.isIntact();
      });
    }
    return damaged;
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
    const name = Segment.newName();
    Segment.save(this.folder, name, withoutIdleTombstones(rows, new Segments(rest)));
    return [Segment.open(this.folder, name), ...rest];
  }

  /** The checksum stands in for waiting on the disk: a head that a crash tore is simply not there. */
  private writeHead(tip: string, valid: Head['valid'], segments: Segment[], rows: string): void {
    const head: Head = { valid, segments: segments.map(({ name, size, changedAt }) => ({ name, size, changedAt })) };
    const text = `${labelOf(tip)}${JSON.stringify(head)}\n${rows}`;
    savePrivateFile(join(this.folder, tip), `${sha256(text)}${text}`, { durable: false });
  }

  private readHead(tip: string): { head: Head; rows: string } | undefined {
    const file = ifPresent(() => readFileSync(join(this.folder, tip)));
    const start = `${file && sha256(file.subarray(64))}${labelOf(tip)}`;
    if (file?.toString('latin1', 0, start.length) !== start) return undefined;
    const newline = file.indexOf(10);
    return { head: JSON.parse(file.toString('utf8', start.length, newline)), rows: file.toString('utf8', newline + 1) };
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

/** A head says what it is for, so that it cannot pass for the board of another commit or another build. */
function labelOf(tip: string): string {
  return ` ${CACHE_VERSION} ${tip} `;
}

function sizeOf(changes: Map<string, string>): number {
  let size = 0;
  for (const [key, value] of changes) size += key.length + value.length;
  return size;
}

/** Each finished task has passed through the queues. Tombstones that hide nothing would slow every later scan of those. */
function* withoutIdleTombstones(rows: Iterable<Row>, below: Segments): Iterable<Row> {
  for (const row of rows) if (row[1] !== DELETED || below.get(row[0])) yield row;
}

function ageOf(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function removeIfOlder(path: string, ageMs: number): void {
  if (ageOf(path) > ageMs) rmSync(path, { recursive: true, force: true });
}
