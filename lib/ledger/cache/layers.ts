// A board's rows lie in layers: changes in memory, over segments on disk.
import { mergeRows, Overlay, type Records, type Row } from '../../model/records.js';
import type { Segment } from './segment.js';

export class Segments implements Records {
  /** Newest first. */
  readonly list: Segment[];

  constructor(list: Segment[]) {
    this.list = list;
  }

  get(key: string): string | undefined {
    for (const segment of this.list) {
      const value = segment.get(key);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  scan(prefix: string): Iterable<Row> {
    return this.list.reduceRight<Iterable<Row>>((lower, segment) => mergeRows(segment.scan(prefix), lower), []);
  }
}

/** Takes a stack of overlays apart into all of its changes and the segments under them. */
export function flatten(records: Records): { changes: Map<string, string>; segments: Segment[] } {
  if (!(records instanceof Overlay))
    return { changes: new Map(), segments: records instanceof Segments ? records.list : [] };
  const { changes, segments } = flatten(records.base);
  return { changes: changes.size === 0 ? records.changes : new Map([...changes, ...records.changes]), segments };
}
