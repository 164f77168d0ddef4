// Folds a chain of commits into a board. Every reader does this for itself, as no server protects these refs.
import { HandoffError, refused, unavailable } from '../errors.js';
import { missingObjects } from '../git/objects.js';
import { Board, type Draft } from '../model/board.js';
import { foldOperation, type LedgerOperation } from '../model/fold.js';
import { FORMAT } from '../model/format.js';
import { NO_RECORDS } from '../model/records.js';
import type { RejectedCommit, Store } from '../model/state.js';
import { readBatches } from './batches.js';
import type { Ledger } from './cache/cache.js';
import { spill } from './cache/spill.js';
import { asVerdict, type LedgerCommit, UNKNOWN_ENVELOPE } from './commits.js';
import type { Context } from './context.js';
import { INSTALL_NEWER } from './too-new.js';

const ROWS_IN_MEMORY = 250_000;
const ENVELOPES_WITHOUT_PROGRESS = 1000;

/** Applies `oids`, oldest first, to the ledger that ends just before them, or to nothing. */
export async function replay(
  context: Pick<Context, 'repository' | 'progress'>,
  base: Ledger | undefined,
  oids: string[],
  rowsInMemory: number = ROWS_IN_MEMORY,
  afterBatch?: (soFar: Ledger) => void,
): Promise<Ledger> {
  const { git } = context.repository;
  let board = (base?.board ?? new Board(NO_RECORDS)).draft();
  const sizeAtStart = base?.board.store.size ?? 0;
  let tip = base?.tip ?? null;
  let valid = base?.valid;
  let isUpgraded = base !== undefined && base.board.store.format > FORMAT;
  let done = 0;
  for await (const batch of readBatches(git, (key) => board.trusts(key), oids, valid?.tree)) {
    if (board.records.changes.size > rowsInMemory) board = await spill(board);
    for (const [index, commit] of batch.commits.entries()) {
      if (commit.parent !== tip) throw missingObjects(`the history before ${commit.oid} is cut off`);
      tip = commit.oid;
      // Even who is trusted may have changed since an upgrade, so no later commit gets a verdict.
      if (isUpgraded) {
        board.updateStore((store) => {
          store.unread ??= commit.oid;
        });
        continue;
      }
      if (valid && !(commit.signer && board.trusts(commit.signer))) {
        reject(board, commit, {
          after: valid.commit,
          verdict: 'unauthenticated',
          reason: whyUnauthenticated(board, commit),
        });
        continue;
      }
      const objection = apply(board, commit, await batch.commandAt(index, valid?.tree));
      if (!objection) {
        valid = { commit: commit.oid, tree: commit.tree };
        isUpgraded = board.store.format > FORMAT;
      } else if (!valid) throw notALedger(commit, objection);
      else {
        const newer = objection.code === UNKNOWN_ENVELOPE && { newer: true as const };
        reject(board, commit, { after: valid.commit, verdict: 'invalid', reason: objection.message, ...newer });
      }
    }
    done += batch.commits.length;
    if (done < oids.length) afterBatch?.({ tip: tip as string, valid: valid as Ledger['valid'], board });
    if (board.store.size - sizeAtStart > ENVELOPES_WITHOUT_PROGRESS)
      context.progress('Verifying the ledger', done, oids.length);
  }
  return { tip: tip as string, valid: valid as Ledger['valid'], board };
}

/** Checks and applies an operation that a trusted key put at this place. Writers use it too, so the two cannot differ. */
export function foldCommit(board: Draft, operation: LedgerOperation): void {
  const stalled = board.read<Store>('store')?.rejected.find(({ verdict }) => verdict === 'invalid');
  const repairs = operation.envelopes.every(
    ({ payload }) => payload.type === 'void' || payload.type === 'trust-revoke',
  );
  if (stalled && !repairs) throw refused('follows-invalid', `it follows the invalid commit ${stalled.commit}`);
  foldOperation(board, operation);
}

function apply(
  board: Draft,
  commit: LedgerCommit,
  operation: LedgerOperation | HandoffError,
): HandoffError | undefined {
  if (operation instanceof HandoffError) return operation;
  if (commit.isMerge) return refused('merge-commit', 'it is a merge');
  if (commit.parent === null && operation.setAside) return refused('bad-root', 'it is set aside');
  if (commit.parent === null && commit.signer !== operation.envelopes[0]?.payload.author.key) {
    return refused('bad-root', 'it is not signed by the founding key');
  }
  try {
    foldCommit(board, operation);
  } catch (error) {
    return asVerdict(error);
  }
  board.recordCommit(commit.oid);
  return undefined;
}

function reject(board: Draft, { oid }: LedgerCommit, why: Omit<RejectedCommit, 'commit'>): void {
  board.updateStore(({ rejected }) => rejected.push({ commit: oid, ...why }));
}

function whyUnauthenticated(board: Board, { signer }: LedgerCommit): string {
  if (!signer) return 'it has no good signature';
  return `it is signed by ${signer}, which ${board.key(signer) ? 'had been revoked' : 'is not trusted'}`;
}

function notALedger({ oid }: LedgerCommit, cause: HandoffError): HandoffError {
  const newer = cause.code === UNKNOWN_ENVELOPE;
  return unavailable('not-a-ledger', `commit ${oid} does not start a valid ledger: ${cause.message}`, {
    data: { commit: oid, ...(newer && { newer }) },
    hint: newer ? INSTALL_NEWER : "run 'git handoff verify'",
    cause,
  });
}
