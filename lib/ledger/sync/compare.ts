// What one copy of a ledger has that another lacks. Copies are compared by envelope, because a sync gives the same
// envelopes new commits.
import type { Git } from '../../git/git.js';
import { isAncestor } from '../../git/history.js';
import type { Board } from '../../model/board.js';
import type { Entry } from '../../model/state.js';
import type { Ledger } from '../cache/cache.js';

/** The commands of `ours` whose envelopes `theirs` does not have, oldest first. */
export function commandsMissingFrom(theirs: Board | undefined, ours: Board): Entry[][] {
  return commandsSinceFork(theirs, ours).filter(([first]) => !theirs?.entry((first as Entry).id));
}

/**
 * What `later` has lost of `earlier`. A statement about the store is also lost when it is there but set aside, or a
 * revoked key could undo its own revocation that way.
 */
export function lostBy(later: Board | undefined, earlier: Board): Entry[] {
  return commandsSinceFork(later, earlier)
    .flat()
    .filter((entry) => {
      const kept = later?.entry(entry.id);
      return !kept || (kept.setAside && !entry.setAside && entry.subject === null && entry.type !== 'add');
    });
}

/** Whether the chain of `outer` passes through the tip of `inner`. */
export async function contains(git: Git, outer: Ledger, inner: Ledger): Promise<boolean> {
  if (outer.tip === inner.tip) return true;
  const last = inner.board.entryAt(inner.board.store.size) as Entry;
  if (inner.tip === inner.board.commitOf(last)) return outer.board.commitOf(last) === inner.tip;
  return isAncestor(git, inner.tip, outer.tip);
}

function commandsSinceFork(theirs: Board | undefined, ours: Board): Entry[][] {
  const commands: Entry[][] = [];
  for (let position = ours.store.size; position > 0; ) {
    const last = ours.entryAt(position) as Entry;
    const commit = ours.commitOf(last);
    if (commit && theirs?.commitOf(last) === commit) break;
    commands.push(ours.command(last));
    position -= last.operation.parts;
  }
  return commands.reverse();
}
