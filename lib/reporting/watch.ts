import { invalid } from '../errors.js';
import type { EventName, TaskEvent } from '../generated/types.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { freshSnapshot } from '../ledger/sync/exchange.js';
import type { Board } from '../model/board.js';
import { eventsAfter } from '../views/event-view.js';
import { follow } from './follow.js';

export interface WatchRequest {
  /** The `sequence` of the last event that was handled. Without it, only new events are given. */
  since?: number;
  /** Only these. */
  events?: EventName[];
}

export interface WatchStreams {
  /** The next event is given only when this call has finished. */
  onEvent(event: TaskEvent): void | Promise<void>;
  /** Called once it is certain that every later event will be given. */
  onStart?(sequence: number): void;
  signal: AbortSignal;
}

/** Gives each event once, in the ledger's order, until it is stopped. Resolves to the `since` that would go on from there. */
export async function watch(context: Context, { since, events }: WatchRequest, streams: WatchStreams): Promise<number> {
  const { signal } = streams;
  let seen = since ?? 0;
  const known = confirmed(await readSnapshot(context)).store.size;
  if (since === undefined || since > known) {
    const fresh = await orWarn(context, 'the home remote could not be asked', () => freshSnapshot(context));
    const size = fresh ? confirmed(fresh).store.size : known;
    if (fresh && seen > size)
      throw invalid('invalid-field', `since is ${since}, but this store's events end at ${size}`, {
        data: { field: 'since' },
      });
    seen = since ?? size;
  }
  streams.onStart?.(seen);
  for await (const snapshot of follow(context, signal)) {
    const board = confirmed(snapshot);
    for (const event of [...eventsAfter(board, seen)]) {
      if (signal.aborted) return seen;
      if (events?.includes(event.event) ?? true) await streams.onEvent(event);
      seen = event.sequence;
    }
    seen = Math.max(seen, board.store.size);
  }
  return seen;
}

/**
 * The board without unpushed operations. A sync may still reorder those, so they give no event until they are pushed.
 */
function confirmed({ board, verified, incoming }: Snapshot): Board {
  return (incoming?.kind === 'news' ? incoming.remote : verified)?.board ?? board;
}
