// Git gives no clock that all machines share, so a wrong clock shows only where times contradict the ledger's order.
import { MINUTE } from '../limits.js';
import { type Board, ordinal } from './board.js';
import { type Entry, hasExpired, type Task } from './state.js';

/** Clocks that differ by less than this pass for agreeing. */
const TOLERANCE_MS = 5 * MINUTE;
/** How many entries are looked at, so that the cost is the same in a ledger of any length. */
const WINDOW = 30;

/** The recent entries that are dated later than `time`, newest first. Only a clock that is wrong can cause one. */
export function entriesFromTheFuture(board: Board, time: string): Entry[] {
  return entriesBefore(board, board.store.size + 1).filter((entry) => gap(time, entry.time) > TOLERANCE_MS);
}

/**
 * If a claim looks expired at `time` but provably has not had its full length, the time at which it will have. The
 * claim was made after every entry before it, so the machine with this `key` can time it from its own last such entry.
 */
export function provablyLiveUntil(
  board: Board,
  { claim, ownership }: Task,
  key: string,
  time: string,
): string | undefined {
  if (!claim || claim.holder.key === key || !hasExpired(claim, time)) return undefined;
  const own = entriesBefore(board, board.entry(ownership)?.position ?? 0).find(({ author }) => author.key === key);
  if (!own || own.time > time) return undefined;
  const lag = gap(claim.renewedAt, own.time);
  const until = new Date(Date.parse(claim.expiresAt) + lag).toISOString();
  return lag > TOLERANCE_MS && until > time ? until : undefined;
}

/**
 * The latest entries before `position`, newest first. They are read ten at a time by key prefix, because a lookup for
 * each would slow `status`.
 */
function entriesBefore(board: Board, position: number): Entry[] {
  const found: Entry[] = [];
  for (let last = position - 1; last > 0 && found.length < WINDOW; last -= (last % 10) + 1) {
    const ten = [...board.readAll<Entry>(`entry/${ordinal(last).slice(0, -1)}`)];
    found.push(...ten.filter((entry) => entry.position < position).reverse());
  }
  return found.slice(0, WINDOW);
}

function gap(from: string, to: string): number {
  return Date.parse(to) - Date.parse(from);
}
