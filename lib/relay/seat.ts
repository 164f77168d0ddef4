// Finds a relay, and this machine's place in it.
import { invalid, refused } from '../errors.js';
import { type Context, callerOf, privatePath } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { allRelays, originOf, type Relay, relayNamed } from '../model/rules/relay/state.js';
import { digestOf } from '../signing/canonical.js';

export interface RelayRequest {
  /** The task file's `task_id`. It may be left out where the store has only one relay. */
  relay?: string;
}

/** A relay that this machine's key has joined. */
export interface Seat {
  relay: Relay;
  name: string;
  principal: string;
  /** Private: its receipts, checkpoints and output. */
  folder: string;
}

export function findRelay(board: Board, name: string | undefined): Relay {
  const [relay, another] = name === undefined ? allRelays(board) : [relayNamed(board, name)];
  const hint = "run 'git handoff relay list'";
  if (another) throw invalid('ambiguous-relay', 'this store has several relays: name the one that you mean', { hint });
  if (relay) return relay;
  throw refused('relay-not-found', name === undefined ? 'this store has no relay' : `no relay is named '${name}'`, {
    data: { relay: name ?? null },
    hint,
  });
}

export function seatIn(context: Context, relay: Relay): Seat | undefined {
  const { key } = callerOf(context);
  const principal = relay.members.find(({ fingerprint }) => fingerprint === key)?.principal;
  if (principal === undefined) return undefined;
  const folder = privatePath(context.repository, 'relays', digestOf([originOf(relay), principal]).slice(0, 32));
  return { relay, name: relay.definition.task_id, principal, folder };
}

export function findSeat(context: Context, board: Board, name: string | undefined): Seat {
  const relay = findRelay(board, name);
  const seat = seatIn(context, relay);
  if (seat) return seat;
  throw refused('not-a-participant', `this machine's key has not joined relay '${relay.definition.task_id}'`, {
    data: { relay: relay.definition.task_id },
    hint: "run 'git handoff relay init --task-file FILE --principal NAME --peer NAME=KEY'",
  });
}
