// A clone's unpushed operations are signed onto the remote's tip anew after every fetch. With many of them, that takes so
// long that any steady rival wins each race. So after a lost race only a few go along, and the rest follow later.
import type { Board } from '../../model/board.js';
import { type Entry, taskOf } from '../../model/state.js';
import { Cache, type Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { readSnapshot, type Snapshot, writeStopper } from '../snapshot.js';
import { operationsMissingFrom } from './compare.js';
import { pushLedger, untilWon } from './exchange.js';
import { fetchHome } from './fetch.js';
import type { Home } from './home.js';
import { appendAll } from './integrate.js';

const FEW = 10;
/** These hold in any order, so they need no remote, and travel with the next push. */
export const LOCAL_TYPES: Set<string> = new Set(['init', 'add', 'edit', 'note', 'capture', 'scan', 'relay', 'stage']);

export function hasBacklog({ verified, local }: Snapshot): boolean {
  return verified !== null && local.board.store.sequence - verified.board.store.sequence > FEW;
}

/** Fetches, and puts only the chosen operations on the remote's tip. Undefined where the usual way must be taken. */
export async function fetchAndAppend(
  context: Context,
  home: Home,
  choose: (unpushed: Entry[][], local: Board) => Entry[][],
): Promise<{ snapshot: Snapshot; ledger: Ledger } | undefined> {
  await fetchHome(context, home, 'ledger');
  const snapshot = await readSnapshot(context, { home, quiet: true, withoutPreview: true });
  const { incoming, local, verified } = snapshot;
  const remote = incoming ? incoming.kind === 'news' && incoming.remote : verified;
  if (!remote || writeStopper(remote.board)) return undefined;
  const chosen = choose(operationsMissingFrom(remote.board, local.board), local.board);
  const { ledger, setAside, leftOut, merges } = await appendAll(context, remote, [[local, chosen]]);
  // The usual way tells of these.
  return setAside.length + leftOut.length + (merges ?? 0) > 0 ? undefined : { snapshot, ledger };
}

/** The unpushed operations that a decision about these tasks may rest on. A plain note is none. */
export function bearingOn(tasks: Iterable<string | null>, unpushed: Entry[][], board: Board): Entry[][] {
  const related = new Set(tasks);
  const matters = ({ type, annotations }: Entry): boolean => type !== 'note' || annotations !== undefined;
  const isChosen = (operation: Entry[]): boolean =>
    operation.some((entry) => !LOCAL_TYPES.has(entry.type) || (matters(entry) && related.has(taskOf(entry))));
  for (let size = -1; size !== related.size; ) {
    size = related.size;
    for (const entry of unpushed.filter(isChosen).flat()) related.add(taskOf(entry));
    for (const uid of related) {
      const { definition, children = [] } = (uid && board.task(uid)) || {};
      for (const other of [...(definition?.after ?? []), definition?.parent ?? null, ...children]) related.add(other);
    }
  }
  return unpushed.filter(isChosen);
}

/** Pushes all but the last few unpushed operations, oldest first and a few at a time. Returns how many went. */
export async function pushInParts(context: Context, home: Home): Promise<number> {
  for (let sent = 0; ; sent += FEW) {
    const goesOn = await untilWon(home, async () => {
      let isDue = false;
      const part = await fetchAndAppend(context, home, (unpushed) => {
        isDue = unpushed.length > FEW;
        return isDue ? unpushed.slice(0, FEW) : [];
      });
      if (!part || !isDue) return false;
      const { status } = await pushLedger(context, part.snapshot, home, part.ledger);
      if (status === 'outrun') return undefined;
      new Cache(context.repository).save(part.ledger, [part.snapshot.local.tip, part.snapshot.verified?.tip ?? null]);
      return status === 'accepted';
    });
    if (!goesOn) return sent;
  }
}
