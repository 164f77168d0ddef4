// The checks of a handoff. Each is reported by itself, since each has its own remedy.

import type { Caveat, Drift, Inspection, ReportCheck } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import { asVerdict } from '../../ledger/commits.js';
import { type Context, worktreeId } from '../../ledger/context.js';
import { type ReportState, readReports } from '../../ledger/reports/reports.js';
import type { Snapshot } from '../../ledger/snapshot.js';
import { readEnvelopes } from '../../ledger/sync/rebase.js';
import { DAY } from '../../limits.js';
import { handoffState } from '../../model/rules/handoff.js';
import { stageOf } from '../../model/stage.js';
import type { EntryOf, HandoffEntry, TrustedKey } from '../../model/state.js';
import { digestOf } from '../../signing/canonical.js';
import { type EvidenceEntry, toEvidenceView } from '../../views/entries.js';
import { driftSince } from '../../workspace/drift.js';
import { observe } from '../../workspace/observe.js';
import { worktreeLeftIn } from '../whereabouts.js';
import type { FoundHandoff } from './find-handoff.js';

const FRESH_FOR_MS = DAY;

/** Reads the stored envelope and the report bytes afresh, trusting no cache, and writes nothing. */
export async function examineHandoff(
  context: Context,
  snapshot: Snapshot,
  { task, entry }: FoundHandoff,
): Promise<Inspection> {
  const { board } = snapshot;
  const { handoff } = entry.body;
  const { id, origin, status, from, to, time } =
    task.handoff?.id === entry.id ? task.handoff : { ...handoffState(entry), status: 'closed' as const };
  const [valid, items, drift] = await Promise.all([
    isSigned(context, snapshot, entry),
    checkReports(context, snapshot, entry),
    checkDrift(context, entry),
  ]);
  const key = board.key(entry.author.key) as TrustedKey;
  const bound = board.entry(handoff.revision) as EntryOf<'add' | 'edit'>;
  const matches = digestOf(bound.body.definition) === digestOf(task.definition);
  const reports =
    (['corrupt', 'unavailable'] as const).find((bad) => items.some((item) => item.status === bad)) ?? 'intact';
  const ageMs = context.now().getTime() - Date.parse(handoff.observedAt);
  const caveats: Record<Caveat, boolean> = {
    degraded: origin === 'recover' || reports === 'unavailable',
    // A delegated task is new work, so it does not matter that its parent has gone on editing the files.
    drift: !matches || (drift.status !== 'none' && origin !== 'delegate'),
    stale: ageMs > FRESH_FOR_MS,
  };
  // Work that was sent back will be changed and checked again, so it needs acknowledging only if resumed somewhere
  // else.
  const isReturned = status === 'waiting' && stageOf(task) === 'returned';
  const isWhereLeft = async (): Promise<boolean> =>
    drift.status === 'none' ||
    (worktreeLeftIn(task) === worktreeId(context.repository) &&
      (await readBranch(context.repository.git)) === handoff.fingerprint.branch);
  const asked = isReturned ? { drift: !(await isWhereLeft()) } : caveats;
  const { generation, context: semantic, fingerprint, changes, missing, observedAt } = handoff;
  return {
    id,
    origin,
    status,
    from,
    to,
    time,
    generation,
    context: semantic,
    fingerprint,
    changes,
    missing,
    carry: handoff.carry?.commit ?? null,
    checks: {
      signature: { status: valid ? 'valid' : 'invalid', key: key.fingerprint, name: key.name, revoked: key.revoked },
      definition: { status: matches ? 'matches' : 'changed' },
      reports: { status: reports, items },
      age: { status: caveats.stale ? 'stale' : 'fresh', observedAt, seconds: Math.round(ageMs / 1000) },
      drift,
    },
    needs: Object.entries(asked)
      .filter(([, applies]) => applies)
      .map(([caveat]) => caveat as Caveat),
  };
}

async function isSigned(
  { repository }: Context,
  { local, incoming }: Snapshot,
  { id }: HandoffEntry,
): Promise<boolean> {
  const ledger = incoming?.remote && !local.board.entry(id) ? incoming.remote : local;
  try {
    const [envelope] = await readEnvelopes(repository.git, ledger, [ledger.board.entry(id) as HandoffEntry]);
    return envelope?.id === id;
  } catch (error) {
    asVerdict(error);
    return false;
  }
}

async function checkReports(context: Context, snapshot: Snapshot, { body }: HandoffEntry): Promise<ReportCheck[]> {
  const entries = body.handoff.reports.map(({ envelope }) => snapshot.board.entry(envelope) as EvidenceEntry);
  const checks: ReportCheck[] = [];
  // Reports are read one at a time, as each may be 64 MiB.
  for (const entry of entries) {
    const [state] = (await readReports(context, snapshot, [entry.body.report])) as [ReportState];
    checks.push({
      evidence: toEvidenceView(entry),
      status: state.status,
      why: state.status === 'intact' ? null : state.why,
    });
  }
  return checks;
}

async function checkDrift(context: Context, { body }: HandoffEntry): Promise<Drift> {
  if (context.repository.root === null) return { status: 'unknown', paths: [], complete: false };
  return driftSince(context.repository.git, body.handoff, await observe(context, { remembers: false }));
}
