// Moves operations from one copy of the ledger to the end of another, judging each again. Envelopes are never re-signed.
import type { Git } from '../../git/git.js';
import { requireObjects } from '../../git/objects.js';
import type { Draft } from '../../model/board.js';
import { isSettledEdit } from '../../model/edit-conflicts.js';
import { type SignedEnvelope, verifyEnvelope } from '../../model/envelope.js';
import { type LedgerOperation, objectionTo } from '../../model/fold.js';
import { entryPath } from '../../model/layout.js';
import type { Entry, EntryOf } from '../../model/state.js';
import type { Ledger } from '../cache/cache.js';
import { asVerdict } from '../commits.js';

export interface Rebased {
  /** The first entry of each operation that was appended without effect, but for edits that were merged whole. */
  setAside: Entry[];
  /** The operations that could not be appended at all, as their key is not trusted there. */
  leftOut: Entry[][];
}

/** Where the operations go: an `Appender`, or a board in memory. */
export interface Destination {
  board: Draft;
  append(operation: LedgerOperation): unknown;
  /** Carries over what it can of an edit that was just set aside. */
  merge(edit: EntryOf<'edit'>): unknown;
}

export async function rebase(
  git: Git,
  source: Ledger,
  operations: Entry[][],
  destination: Destination,
): Promise<Rebased> {
  const envelopes = await readEnvelopes(git, source, operations.flat());
  const rebased: Rebased = { setAside: [], leftOut: [] };
  for (const entries of operations) {
    const operation = envelopes.splice(0, entries.length);
    const setAside = objectionTo(destination.board, operation) !== undefined;
    try {
      await destination.append({ envelopes: operation, setAside });
    } catch (error) {
      asVerdict(error);
      rebased.leftOut.push(entries);
      continue;
    }
    const first = entries[0] as Entry;
    if (!setAside || first.setAside) continue;
    const kept = destination.board.entry(first.id) as Entry;
    if (kept.type === 'edit' && entries.slice(1).every(({ type }) => type === 'note')) await destination.merge(kept);
    if (!isSettledEdit(destination.board, kept)) rebased.setAside.push(kept);
  }
  return rebased;
}

/** The stored envelopes of some entries, with their signatures checked again. */
export async function readEnvelopes(
  git: Git,
  ledger: Pick<Ledger, 'valid'>,
  entries: Entry[],
): Promise<SignedEnvelope[]> {
  const blobs = await requireObjects(
    git,
    entries.map((entry) => `${ledger.valid.tree}:${entryPath(entry)}`),
  );
  return Promise.all(blobs.map(({ bytes }) => verifyEnvelope(bytes)));
}
