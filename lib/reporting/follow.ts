// Follows a store for as long as someone watches it.
import { setTimeout as sleep } from 'node:timers/promises';
import { asHandoffError, type HandoffError } from '../errors.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot, readStoreRefs, type Snapshot } from '../ledger/snapshot.js';
import { freshSnapshot } from '../ledger/sync/exchange.js';
import { homeOf } from '../ledger/sync/home.js';

/** How often the local refs are read. That is cheap: a few small files. */
const GLANCE_MS = 250;
/** The pauses between fetches from the home remote. They grow while nothing happens, and further in an outage. */
const FETCH_MS = { busy: 2000, idle: 10_000, down: 30_000 };

/**
 * Yields the store at once, and again whenever it has changed. It ends only by `signal`. `onFetch` is told how each
 * fetch from the home remote went.
 */
export async function* follow(
  context: Context,
  signal: AbortSignal,
  onFetch?: (failure?: HandoffError) => void,
): AsyncIterable<Snapshot> {
  const home = homeOf(context.repository);
  const ended = new AbortController();
  const pause = (ms: number): Promise<unknown> =>
    sleep(ms, undefined, { signal: AbortSignal.any([signal, ended.signal]) }).catch(() => {});
  let pauseMs = FETCH_MS.busy;
  const keepFetching = async (): Promise<void> => {
    for (let wasDown = false; !signal.aborted && !ended.signal.aborted; await pause(pauseMs)) {
      const failure = await freshSnapshot(context).then(
        () => undefined,
        (error: unknown) => asHandoffError(error) ?? Promise.reject(error),
      );
      onFetch?.(failure);
      if (failure && !wasDown && !signal.aborted) context.warn(`${failure.message}; trying again`);
      pauseMs = wasDown && !failure ? FETCH_MS.busy : Math.min(1.5 * pauseMs, failure ? FETCH_MS.down : FETCH_MS.idle);
      wasDown = failure !== undefined;
    }
  };
  let fetching: Promise<void> | undefined;
  try {
    for (let seen = ''; !signal.aborted; await pause(GLANCE_MS)) {
      const refs = [...(await readStoreRefs(context, home))].join();
      if (refs === seen) continue;
      seen = refs;
      pauseMs = FETCH_MS.busy;
      yield await readSnapshot(context, { quiet: true });
      if (home) fetching ??= keepFetching();
    }
  } finally {
    ended.abort();
    await fetching;
  }
}
