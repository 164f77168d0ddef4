// A board's rows lie in layers: changes in memory, over segments on disk.
import { mergeRows, Overlay, type Records, type Row } from '../../model/records.js';
import type { Segment } from './segment.js';

const REMEMBERED_ROWS = 256;

export class Segments implements Records {
  /** Newest first. */
  readonly list: Segment[];
  /** A page asks for the same few rows on every line, and segments never change. */
  private readonly remembered = new Map<string, string | undefined>();

  constructor(list: Segment[]) {
    this.list = list;
  }

  get(key: string): string | undefined {
    if (!this.remembered.has(key)) {
      if (this.remembered.size === REMEMBERED_ROWS) this.remembered.clear();
      this.remembered.set(key, this.search(key));
    }
    return this.remembered.get(key);
  }

  scan(prefix: string): Iterable<Row> {
    return scanAll(this.list, prefix);
  }

  private search(key: string): string | undefined {
    for (const segment of this.list) {
      const value = segment.get(key);
      if (value !== undefined) return value;
    }
    return undefined;
  }
}

/** Merges the segments by halves, so that a row passes through few merges however many segments there are. */
function scanAll(segments: Segment[], prefix: string): Iterable<Row> {
  if (segments.length <= 1) return segments[0]?.scan(prefix) ?? [];
  const half = segments.length >> 1;
  return mergeRows(scanAll(segments.slice(0, half), prefix), scanAll(segments.slice(half), prefix));
}

/** Takes a stack of overlays apart into all of its changes and the segments under them. */
export function flatten(records: Records): { changes: Map<string, string>; segments: Segment[] } {
  if (!(records instanceof Overlay))
    return { changes: new Map(), segments: records instanceof Segments ? records.list : [] };
  const { changes, segments } = flatten(records.base);
  return { changes: changes.size === 0 ? records.changes : new Map([...changes, ...records.changes]), segments };
}
