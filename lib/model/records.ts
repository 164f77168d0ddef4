export type Row = [key: string, value: string];

/** Text by ASCII key, in key order. The board is kept this way so that a command reads only the rows that it needs. */
export interface Records {
  get(key: string): string | undefined;
  scan(prefix: string): Iterable<Row>;
}

/** The value that hides a key of a lower layer. */
export const DELETED = '';

export const NO_RECORDS: Records = { get: () => undefined, scan: () => [] };

/** Changes in memory, over records that stay as they are. */
export class Overlay implements Records {
  readonly base: Records;
  readonly changes: Map<string, string>;

  constructor(base: Records, changes: Map<string, string> = new Map()) {
    this.base = base;
    this.changes = changes;
  }

  get(key: string): string | undefined {
    return (this.changes.get(key) ?? this.base.get(key)) || undefined;
  }

  *scan(prefix: string): Iterable<Row> {
    for (const row of mergeRows(this.changedRows(prefix), this.base.scan(prefix))) if (row[1] !== DELETED) yield row;
  }

  *changedRows(prefix: string): Iterable<Row> {
    const keys: string[] = [];
    for (const key of this.changes.keys()) if (key.startsWith(prefix)) keys.push(key);
    for (const key of keys.sort()) yield [key, this.changes.get(key) as string];
  }

  set(key: string, value: string): void {
    if (value === DELETED && this.base === NO_RECORDS) this.changes.delete(key);
    else this.changes.set(key, value);
  }
}

/** Merges two sorted sequences. Where both have a key, the upper one wins. */
export function* mergeRows(upper: Iterable<Row>, lower: Iterable<Row>): Iterable<Row> {
  const lowerRows = lower[Symbol.iterator]();
  let next = lowerRows.next();
  for (const row of upper) {
    for (; !next.done && next.value[0] <= row[0]; next = lowerRows.next()) if (next.value[0] < row[0]) yield next.value;
    yield row;
  }
  for (; !next.done; next = lowerRows.next()) yield next.value;
}
