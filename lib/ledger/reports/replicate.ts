import { diffTrees } from '../../git/history.js';
import type { FileEdit } from '../../git/object-batch.js';
import { readRef, swapRefs } from '../../git/refs.js';
import type { RefPush } from '../../git/transport.js';
import type { Board } from '../../model/board.js';
import { REPORTS_REF } from '../../model/layout.js';
import { sha256 } from '../../signing/canonical.js';
import type { Context } from '../context.js';
import { withLock } from '../lock.js';
import type { Snapshot } from '../snapshot.js';
import type { Home } from '../sync/home.js';
import { commitReports, readFromReportsRef, reportPath, treeOf } from './reports-ref.js';

/** Takes in the fetched reports, and returns what must be pushed before a ledger with this board is. */
export async function outgoingReports(
  context: Context,
  { refs }: Snapshot,
  home: Home,
  board: Board,
): Promise<RefPush[]> {
  const fetched = refs.get(home.fetchedRef('reports')) ?? null;
  if (fetched === (refs.get(REPORTS_REF) ?? null)) return [];
  const merged = await mergeReports(context, board, fetched, { base: 'theirs' });
  return merged && merged !== fetched && (board.store.reports ?? 'plain') === 'plain'
    ? [{ ref: home.remoteRef('reports'), to: merged }]
    : [];
}

/** Joins two reports refs into the local one. `base` keeps its history, and gains each sound report that it lacks or has spoiled. */
export function mergeReports(
  context: Context,
  _board: Board,
  theirs: string | null,
  { base }: { base: 'ours' | 'theirs' },
): Promise<string | null> {
  const { git } = context.repository;
  return withLock(context.repository, 'local', async () => {
    for (;;) {
      const from = await readRef(git, REPORTS_REF);
      if (!theirs || from === theirs) return from;
      const [kept, other] = base === 'ours' ? [from, theirs] : [theirs, from];
      const to = other ? await commitReports(context, kept, await lackedBy(context, kept, other)) : theirs;
      if (await swapRefs(git, { ref: REPORTS_REF, from, to })) return to;
    }
  });
}

async function lackedBy(
  { repository: { git } }: Context,
  base: string | null,
  other: string,
): Promise<Map<string, FileEdit>> {
  const [changes = []] = await diffTrees(git, [[await treeOf(git, base), await treeOf(git, other)]]);
  const edits = new Map<string, FileEdit>();
  for (const { path, before, after } of changes) {
    const digest = path.toString().slice(-64);
    if (!after || path.toString() !== reportPath(digest)) continue;
    const [bytes] = before ? await readFromReportsRef(git, other, [digest]) : [];
    if (!before || (Buffer.isBuffer(bytes) && sha256(bytes) === digest))
      edits.set(reportPath(digest), { oid: after.oid });
  }
  return edits;
}
