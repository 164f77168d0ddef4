// Whether one ledger may replace another at a remote. The pre-push and pre-receive hooks ask the same question.
import { HandoffError, refused } from '../../errors.js';
import { readObjects } from '../../git/objects.js';
import type { Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { readLedger } from '../read.js';
import { assertFullyRead, INSTALL_NEWER, unreadCommits } from '../too-new.js';
import { contains, lostBy } from './compare.js';

const SYNC = "run 'git handoff sync'";

/** Throws a refusal if moving a ledger ref from `from` to `to` would forge, rewind or delete the ledger. */
export async function assertSoundUpdate(context: Context, from: string | null, to: string | null): Promise<Ledger> {
  if (to === null) throw refused('ledger-deleted', 'this push would delete the ledger');
  if (from && !(await readObjects(context.repository.git, [from]))[0]) {
    throw refused('ledger-rewound', 'the remote ledger has commits that this clone has not fetched', { hint: SYNC });
  }
  // Anything may replace what is not a ledger.
  const before = from
    ? await readLedger(context, from, { keep: [to] }).catch((error) => void notALedger(error))
    : undefined;
  const after = await readLedger(context, to, { keep: [from] }).catch((error) => {
    throw refused('ledger-forged', notALedger(error).message, { cause: error });
  });
  // What a newer program wrote can be dropped without any envelope seeming lost.
  const unread = before && unreadCommits(before.board);
  if (unread && !(await contains(context.repository.git, after, before))) throw unread;
  assertExtends(before, after);
  return after;
}

export function assertExtends(before: Ledger | null | undefined, after: Ledger): void {
  if (before && before.board.store.id !== after.board.store.id) {
    throw refused('other-store', `this push would replace store ${before.board.store.id} with another`);
  }
  assertFullyRead(after.board);
  const known = new Set(before?.board.store.rejected.map(({ commit }) => commit));
  const forged = after.board.store.rejected.find(({ commit }) => !known.has(commit));
  if (forged) {
    throw refused('ledger-forged', `ledger commit ${forged.commit} is ${forged.verdict}: ${forged.reason}`, {
      data: { commit: forged.commit },
      hint: `run 'git handoff verify'; an admin can accept it with 'git handoff trust void ${forged.commit}'`,
    });
  }
  const lost = before ? lostBy(after.board, before.board) : [];
  if (lost.length > 0)
    throw refused('ledger-rewound', `this push would drop ${lost.length} envelope(s) from the ledger`, { hint: SYNC });
}

function notALedger(error: unknown): HandoffError {
  if (!(error instanceof HandoffError && error.code === 'not-a-ledger')) throw error;
  if (error.data.newer) throw refused('format-too-new', error.message, { hint: INSTALL_NEWER, cause: error });
  return error;
}
