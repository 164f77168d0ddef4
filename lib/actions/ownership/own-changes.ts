import type { PathChange } from '../../generated/types.js';
import { committedSince } from '../../git/branches.js';
import { mergeBase } from '../../git/merge.js';
import type { CodeCommit } from '../../git/revisions.js';
import type { Context } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import type { EntryOf, Task } from '../../model/state.js';
import { toPathChange, type Workspace } from '../../workspace/fingerprint.js';

export interface OwnChanges {
  /** The paths that `done` records. */
  recorded: PathChange[];
  uncommitted: PathChange[];
  /** Where a delegated task began. What was committed up to there is its parent's. */
  start: string | null;
}

/**
 * The changes that `done` records. For most tasks they are the paths that differ from HEAD. A child task also reports
 * what it committed, less what its parent had changed before delegating and what has come in from the target.
 */
export async function changesOfTask(
  { repository: { git } }: Context,
  board: Board,
  task: Task,
  { fingerprint: { head }, changes }: Workspace,
  target: CodeCommit | undefined,
): Promise<OwnChanges> {
  if (!task.definition.parent) return { recorded: changes, uncommitted: changes, start: null };
  const offers = board.effectiveHistory(task.uid).filter((entry): entry is EntryOf<'offer'> => entry.type === 'offer');
  const delegated = offers.find(({ body }) => body.origin === 'delegate')?.body.handoff;
  const inherited = new Set(delegated?.changes.paths.map(identityOf));
  const isOwn = (change: PathChange): boolean => !inherited.has(identityOf(change));
  // A child that was moved began where its new branch did, which need not be where it was delegated.
  const began = offers[offers[1]?.body.origin === 'move' && delegated ? 1 : 0]?.body.handoff.fingerprint.head;
  const others = [began, target?.commit === head ? null : target?.commit].filter(
    (commit) => typeof commit === 'string',
  );
  const base = head && others.length > 0 ? await mergeBase(git, head, others).catch(() => undefined) : undefined;
  const committed = (await committedSince(git, base ?? null, head)).map(toPathChange);
  const byPath = new Map([...committed, ...changes].map((change) => [change.path, change]));
  return {
    recorded: [...byPath.values()].filter(isOwn).sort((one, other) => (one.path < other.path ? -1 : 1)),
    uncommitted: changes.filter(isOwn),
    start: delegated?.fingerprint.head ?? null,
  };
}

function identityOf({ path, mode, blob }: PathChange): string {
  return `${mode} ${blob} ${path}`;
}
