// What this program says of a ledger that a newer one has written to. It offers, accepts and vouches for nothing that it
// could not check, and never advises voiding it.
import { type HandoffError, refused } from '../errors.js';
import type { Board } from '../model/board.js';
import { FORMAT } from '../model/format.js';

export const INSTALL_NEWER =
  'install a newer git-handoff; operations that were not pushed stay in this clone until then';

/** The error for a board that lacks the effect of some commits, because only a newer program can read them. */
export function unreadCommits({ store }: Board): HandoffError | undefined {
  const unknown = store.rejected.find(({ newer }) => newer);
  const commit = store.unread ?? unknown?.commit;
  if (!commit) return undefined;
  const why = store.unread ? `the store is in format ${store.format}` : unknown?.reason;
  return refused(
    'format-too-new',
    `a newer git-handoff is needed to read the ledger from commit ${commit} on: ${why}`,
    {
      hint: INSTALL_NEWER,
      data: { commit, voidable: store.format === FORMAT },
    },
  );
}

/** Like `unreadCommits`, and also for a ledger that ends with its `upgrade`: that can be read, but not added to. */
export function tooNew(board: Board): HandoffError | undefined {
  const { format } = board.store;
  const message = `the store is in format ${format}, and only a newer git-handoff can write to it`;
  return (
    unreadCommits(board) ?? (format > FORMAT ? refused('format-too-new', message, { hint: INSTALL_NEWER }) : undefined)
  );
}

export function assertFullyRead(board: Board): void {
  const error = unreadCommits(board);
  if (error) throw error;
}
