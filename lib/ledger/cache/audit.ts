import { HandoffError } from '../../errors.js';
import type { Cache, Ledger } from './cache.js';

/** Whether the cache has a board for the same commit that passes its checksums, and yet differs from a full replay. */
export function contradicts(cache: Cache, replayed: Ledger): boolean {
  const cached = cache.load(replayed.tip, { writeNothing: true });
  if (!cached) return false;
  if (cached.valid.tree !== replayed.valid.tree) return true;
  const rows = cached.board.records.scan('')[Symbol.iterator]();
  try {
    for (const [key, value] of replayed.board.records.scan('')) {
      const row = rows.next().value;
      if (row?.[0] !== key || row[1] !== value) return true;
    }
    return !rows.next().done;
  } catch (error) {
    // A page that fails its checksum is never believed, and so misleads nobody.
    if (error instanceof HandoffError && error.code === 'cache-damaged') return false;
    throw error;
  }
}
