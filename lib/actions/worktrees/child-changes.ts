import type { PathChange } from '../../generated/types.js';
import { committedSince } from '../../git/branches.js';
import type { Context } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import type { EntryOf, Task } from '../../model/state.js';
import { toPathChange, type Workspace } from '../../workspace/fingerprint.js';

/**
 * The changed paths that `done` records. A child that was delegated or moved has a known starting point, so its parent
 * is also told what it committed since, and is not told of its own uncommitted changes. For any other task they are
 * those that differ from HEAD.
 */
export async function changesOfTask(
  { repository }: Context,
  board: Board,
  task: Task,
  { fingerprint, changes }: Workspace,
): Promise<PathChange[]> {
  const history = task.definition.parent ? board.history(task.uid) : [];
  const offer = history.find((entry): entry is EntryOf<'offer'> => entry.type === 'offer' && !entry.setAside);
  if (!offer) return changes;
  const { origin, handoff } = offer.body;
  const committed = await committedSince(repository.git, handoff.fingerprint.head, fingerprint.head);
  const byPath = new Map([...committed.map(toPathChange), ...changes].map((change) => [change.path, change]));
  for (const { path, mode, blob } of origin === 'delegate' ? handoff.changes.paths : []) {
    const now = byPath.get(path);
    if (now?.mode === mode && now.blob === blob) byPath.delete(path);
  }
  return [...byPath.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
}
