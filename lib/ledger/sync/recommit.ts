// A host's rule on committers refuses every push that holds a commit from before `handoff.email` was set. So unpushed
// operations get new commits, as in any sync. Their envelopes stay as they were signed.
import { committerAddresses } from '../../git/history.js';
import { readRef, swapRefs } from '../../git/refs.js';
import { NOTES_REF } from '../../model/layout.js';
import { readKey } from '../../signing/key-file.js';
import { Appender } from '../appender.js';
import type { Context } from '../context.js';
import { withLock } from '../lock.js';
import { regenerateNotes } from '../notes.js';
import { writeStopper } from '../snapshot.js';
import { unreadCommits } from '../too-new.js';
import { operationsMissingFrom } from './compare.js';
import type { Home } from './home.js';
import { adopt, type Integrated } from './integrate.js';
import { rebase } from './rebase.js';

/** Gives `snapshot` back as it is, unless every unpushed operation has the same effect in a commit of this machine's. */
export async function recommitUnpushed(context: Context, home: Home, snapshot: Integrated): Promise<Integrated> {
  const { repository } = context;
  const { git } = repository;
  const { board, local, verified } = snapshot;
  // A store that is moving from another remote has commits that other clones know.
  const isMoving = !verified && board.store.reports !== null;
  if (local.tip === verified?.tip || isMoving || writeStopper(board) || unreadCommits(board)) return snapshot;
  const addresses = await committerAddresses(git, local.tip, verified?.tip);
  const key = readKey(context.keyPath);
  if (!key || addresses.every((address) => address === git.email)) return snapshot;

  const appender = new Appender(context, key, verified ?? undefined);
  const { setAside, leftOut } = await rebase(git, local, operationsMissingFrom(verified?.board, local.board), {
    board: appender.board,
    append: (operation) => appender.append(operation),
    merge: () => undefined,
  });
  if (setAside.length > 0 || leftOut.length > 0 || appender.board.store.size !== local.board.store.size)
    return snapshot;
  const moved = { ledger: await appender.finish(), setAside, leftOut };
  const adopted = await withLock(repository, 'local', () => adopt(context, snapshot, moved, null));
  if (!adopted) return snapshot;

  // Notes are rebuilt on the remote's at each push, so old commits stay in their history only while it has none.
  const notes = snapshot.refs.has(home.fetchedRef('notes')) ? null : await readRef(git, NOTES_REF);
  if (notes && (await swapRefs(git, { ref: NOTES_REF, from: notes, to: null })))
    await regenerateNotes(context, adopted.board, null);
  return { ...snapshot, board: adopted.board, local: adopted.local, refs: adopted.refs };
}
