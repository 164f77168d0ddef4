import { DELETED, Overlay, type Row } from '../../model/records.js';

/**
 * An overlay that is scanned between thousands of changes, as in a dry run. A plain one sorts its changes for every scan.
 * This one keeps the keys under each prefix that it has scanned and changed in order.
 */
export class ScannedOverlay extends Overlay {
  private readonly keysByPrefix = new Map<string, string[]>();
  /** The first segments of the changed keys. */
  private readonly changedTables = new Set<string>();

  override *scan(prefix: string): Iterable<Row> {
    if (!this.changedTables.has(tableOf(prefix))) return yield* this.base.scan(prefix);
    const keys = this.keysByPrefix.get(prefix) ?? Array.from(super.scan(prefix), ([key]) => key);
    this.keysByPrefix.set(prefix, keys);
    for (const key of keys) yield [key, this.get(key) as string];
  }

  override set(key: string, value: string): void {
    super.set(key, value);
    this.changedTables.add(tableOf(key));
    for (const [prefix, keys] of this.keysByPrefix) {
      if (!key.startsWith(prefix)) continue;
      const found = keys.findIndex((other) => other >= key);
      const index = found < 0 ? keys.length : found;
      keys.splice(index, keys[index] === key ? 1 : 0, ...(value === DELETED ? [] : [key]));
    }
  }
}

function tableOf(key: string): string {
  return key.split('/', 1)[0] as string;
}
