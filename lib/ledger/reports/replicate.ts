// What must reach the home remote before a ledger does: the reports and the carried work that it names.
import { type PushOutcome, pushRefs, type RefPush } from '../../git/transport.js';
import type { Board } from '../../model/board.js';
import { REPORTS_REF } from '../../model/layout.js';
import type { Context } from '../context.js';
import type { Snapshot } from '../snapshot.js';
import type { Home } from '../sync/home.js';
import { outgoingWork } from '../work-refs.js';
import { isInLine, type Merge, merge } from './merge.js';
import { policyOf } from './policy.js';

/** Takes in the fetched reports, and returns what must be pushed before a ledger with this board is. */
export async function outgoingReports(
  context: Context,
  snapshot: Snapshot,
  home: Home,
  board: Board,
): Promise<RefPush[]> {
  const work = await outgoingWork(context, home, board);
  const fetchedRef = home.fetchedRef('reports');
  const theirs = snapshot.refs.get(fetchedRef) ?? null;
  const request: Merge = { ...untilAccepted(snapshot.board, board), theirs, source: { fetchedRef } };
  if (isInLine(context, request, snapshot.refs.get(REPORTS_REF) ?? null)) return work;
  const { tip, withHistory } = await merge(context, request);
  if (!tip || tip === theirs) return work;
  const push = { ref: home.remoteRef('reports'), to: tip };
  if (!withHistory) return [...work, push];

  // A host that protects history must not stop every claim, so this push is tried here, where it can fall back.
  const replacement = { ...push, lease: theirs };
  const [{ status, detail }] = (await pushRefs(context.repository.git, home.remote, [replacement], home.timeoutMs)) as [
    PushOutcome,
  ];
  if (status !== 'declined') return status === 'accepted' ? work : [...work, replacement];
  context.warn(
    `'${home.remote}' still has reports in the history of ${push.ref} that were redacted or must not be plain, as it ` +
      `refused to replace that history: ${detail}; allow forced pushes to that ref, and run 'git handoff sync'`,
  );
  const child = await withHistory();
  return child === theirs ? work : [...work, { ...push, to: child }];
}

/** The remote may yet refuse `board`, so nothing is destroyed or opened to a new key on its word. */
function untilAccepted(accepted: Board, board: Board): Pick<Merge, 'board' | 'policy'> {
  const { mode, redacted: toRedact } = policyOf(board);
  const addsKey = board.keys().some(({ fingerprint, revoked }) => !revoked && !accepted.trusts(fingerprint));
  return { board: addsKey ? accepted : board, policy: { mode, redacted: policyOf(accepted).redacted, toRedact } };
}

/** Joins the reports of another copy of the store into the local ref. With none, it only applies the board's rules. */
export async function mergeReports(context: Context, board: Board, theirs: string | null): Promise<string | null> {
  return (await merge(context, { board, policy: policyOf(board), theirs, source: 'copy' })).tip;
}
