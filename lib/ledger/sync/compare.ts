// What one copy of a ledger has that another lacks. Copies are compared by envelope, because a sync gives the same
// envelopes new commits.
import type { Git } from '../../git/git.js';
import { isAncestor } from '../../git/history.js';
import type { Board } from '../../model/board.js';
import type { Entry, EntryOf } from '../../model/state.js';
import type { Ledger } from '../cache/cache.js';

/** The operations of `ours` whose envelopes `theirs` does not have, oldest first. */
export function operationsMissingFrom(theirs: Board | undefined, ours: Board): Entry[][] {
  return operationsSinceFork(theirs, ours).filter(([first]) => !theirs?.entry((first as Entry).id));
}

/**
 * What `later` has lost of `earlier`. A statement about the store is also lost when it is there but set aside, or a
 * revoked key could undo its own revocation that way. So is a revocation that the key has got around.
 */
export function lostBy(later: Board | undefined, earlier: Board): Entry[] {
  return operationsSinceFork(later, earlier)
    .flat()
    .filter((entry) => {
      const kept = later?.entry(entry.id);
      if (!(later && kept)) return true;
      if (entry.setAside) return false;
      if (kept.setAside) return entry.subject === null && entry.type !== 'add';
      return kept.type === 'trust-revoke' && isCircumvented(kept, later, earlier);
    });
}

/**
 * A key may sign any commit that comes before its revocation. So it can rebuild the chain with every envelope in it,
 * and put new work of its own ahead of the revocation, or others' work in an order in which it does not hold.
 */
function isCircumvented(revocation: EntryOf<'trust-revoke'>, later: Board, earlier: Board): boolean {
  const added = operationsMissingFrom(earlier, later)
    .flat()
    .filter(({ author }) => author.key === revocation.body.key);
  return [...added, ...setAsideBy(later, earlier)].some(({ position }) => position < revocation.position);
}

/** The first entry of each operation that held in `earlier`, and that another clone has set aside in `later`. */
export function setAsideBy(later: Board, earlier: Board): Entry[] {
  return operationsSinceFork(earlier, later)
    .map(([first]) => first as Entry)
    .filter(({ id, setAside }) => setAside && earlier.entry(id) && !earlier.entry(id)?.setAside);
}

/** Whether the chain of `outer` passes through the tip of `inner`. */
export async function contains(git: Git, outer: Ledger, inner: Ledger): Promise<boolean> {
  if (outer.tip === inner.tip) return true;
  const last = inner.board.entryAt(inner.board.store.size) as Entry;
  if (inner.tip === inner.board.commitOf(last)) return outer.board.commitOf(last) === inner.tip;
  return isAncestor(git, inner.tip, outer.tip);
}

function operationsSinceFork(theirs: Board | undefined, ours: Board): Entry[][] {
  const operations: Entry[][] = [];
  for (let position = ours.store.size; position > 0; ) {
    const last = ours.entryAt(position) as Entry;
    const commit = ours.commitOf(last);
    if (commit && theirs?.commitOf(last) === commit) break;
    operations.push(ours.operationOf(last));
    position -= last.operation.parts;
  }
  return operations.reverse();
}
