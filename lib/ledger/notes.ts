// The notes on observed commits are derived from the ledger, so they are never merged, only written again.
import { listNotes, writeNote } from '../git/notes.js';
import { hashObject } from '../git/objects.js';
import { readRef, swapRefs } from '../git/refs.js';
import type { Board } from '../model/board.js';
import { NOTES_REF } from '../model/layout.js';
import { noteText } from '../views/notes.js';
import { orWarn } from './aftermath.js';
import type { Context } from './context.js';
import { withLock } from './lock.js';
import { readSnapshot } from './snapshot.js';

/** Brings one commit's note up to date. The ledger is already written, so a failure here is only a warning. */
export async function updateNote(context: Context, commit: string | null): Promise<void> {
  if (commit === null) return;
  await editNotes(context, async () => {
    // Read under the lock, so that the last writer's note has every line.
    const { board } = await readSnapshot(context);
    await writeNote(context.repository.git, NOTES_REF, commit, noteText(board, commit));
  });
}

/** Starts from `base`, the remote's notes, and rewrites those that the board words differently: on `commits`, or on all. */
export async function regenerateNotes(
  context: Context,
  board: Board,
  base: string | null,
  commits?: Set<string>,
): Promise<void> {
  const { git } = context.repository;
  await editNotes(context, async () => {
    const current = await readRef(git, NOTES_REF);
    if (base !== null && base !== current) await swapRefs(git, { ref: NOTES_REF, from: current, to: base });
    const existing = await listNotes(git, NOTES_REF);
    for (const commit of commits ?? board.valuesOf('head')) {
      const text = noteText(board, commit);
      if (existing.get(commit) !== hashObject('blob', Buffer.from(text))) await writeNote(git, NOTES_REF, commit, text);
    }
  });
}

function editNotes(context: Context, work: () => Promise<void>): Promise<void> {
  return orWarn(context, `${NOTES_REF} is out of date until the next 'git handoff sync'`, () =>
    withLock(context.repository, 'local', work),
  );
}
