// Brings the local reports ref in line with the ledger and with another copy, and says what the home remote lacks.
import type { Board } from '../../model/board.js';
import { REPORTS_REF } from '../../model/layout.js';
import type { Context } from '../context.js';
import type { Snapshot } from '../snapshot.js';
import type { Home } from '../sync/home.js';
import { assertFullyRead } from '../too-new.js';
import { isInLine, type Merge, type Merged, merge } from './merge.js';
import { policyOf } from './policy.js';

/** Takes in the fetched reports. Undefined if the home remote's need no change. */
export async function outgoingReports(
  context: Context,
  { board, refs }: Pick<Snapshot, 'board' | 'refs'>,
  home: Home,
): Promise<Merged | undefined> {
  // A newer program's operations may redact reports.
  assertFullyRead(board);
  const request: Merge = { board, policy: policyOf(board), ...fetchedReports(refs, home) };
  if (isInLine(context, request, refs.get(REPORTS_REF) ?? null)) return undefined;
  const merged = await merge(context, request);
  return merged.tip && merged.tip !== request.theirs ? merged : undefined;
}

/**
 * Call it before a ledger with the board `proposed` is pushed. A report that this redacts, or no longer shares as plain,
 * must not leave even if that push is lost. A redaction may be unpushed, and no report is deleted until the remote accepts it.
 */
export async function holdBackReports(
  context: Context,
  { board, refs }: Snapshot,
  home: Home,
  proposed: Board,
): Promise<void> {
  const { mode, redacted: toRedact } = policyOf(proposed);
  const policy = { mode, redacted: policyOf(board).redacted, toRedact };
  await merge(context, { board, policy, ...fetchedReports(refs, home) });
}

function fetchedReports(refs: Snapshot['refs'], home: Home): Pick<Merge, 'theirs' | 'source'> {
  const fetchedRef = home.fetchedRef('reports');
  return { theirs: refs.get(fetchedRef) ?? null, source: { fetchedRef } };
}

/** Joins the reports of another copy of the store into the local ref. With none, it only applies the board's rules. */
export async function mergeReports(context: Context, board: Board, theirs: string | null): Promise<string | null> {
  return (await merge(context, { board, policy: policyOf(board), theirs, source: 'copy' })).tip;
}
