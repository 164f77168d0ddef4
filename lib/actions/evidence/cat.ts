import { invalid, refused, unavailable } from '../../errors.js';
import type { ReportRef } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { type ReportState, readReports } from '../../ledger/reports/reports.js';
import { readSnapshot, type Snapshot } from '../../ledger/snapshot.js';
import { withAttachments } from '../../ledger/sync/attachments.js';
import type { Board } from '../../model/board.js';
import type { EvidenceEntry } from '../../views/entries.js';

export interface CatRequest {
  /** A report's digest, or a unique prefix of it. */
  sha256: string;
}

/** The exact bytes of a report, checked against its digest. */
export async function cat(context: Context, request: CatRequest): Promise<{ sha256: string; content: Buffer }> {
  const snapshot = await readSnapshot(context);
  const report = findReport(snapshot.board, request.sha256);
  const read = async (source: Snapshot): Promise<ReportState> =>
    (await readReports(context, source, [report]))[0] as ReportState;
  let state = await read(snapshot);
  if (snapshot.home && state.status === 'unavailable' && state.cause === 'not-fetched')
    state = await read(await withAttachments(context, snapshot, snapshot.home));
  if (state.status === 'intact') return { sha256: report.sha256, content: state.bytes };
  const cause = state.status === 'corrupt' ? 'corrupt' : state.cause;
  const fail = cause === 'corrupt' || cause === 'not-fetched' ? unavailable : refused;
  const code = cause === 'private' || cause === 'not-fetched' ? 'report-unavailable' : (`report-${cause}` as const);
  throw fail(code, `cannot read report ${report.sha256}: ${state.why}`, { data: { ...report } });
}

export function findReport(board: Board, digest: string): ReportRef {
  const prefix = digest.toLowerCase().replace(/^sha256:/, '');
  if (!/^[0-9a-f]{6,64}$/.test(prefix)) {
    throw invalid('invalid-field', `'${digest}' is not a SHA-256 digest, or at least 6 hex digits of one`, {
      data: { field: 'sha256' },
    });
  }
  const reports = [...board.entriesByPrefix('report', prefix)].map((entry) => (entry as EvidenceEntry).body.report);
  const [first] = reports;
  if (!first)
    throw refused('report-not-found', `no report has the digest ${prefix}`, {
      hint: "'git handoff show TASK' lists a task's reports",
    });
  if (reports.some(({ sha256 }) => sha256 !== first.sha256))
    throw invalid('ambiguous-report', `several reports start with ${prefix}`, { hint: 'give more digits' });
  // The same bytes may have been captured both privately and shared. The shared report is preferred.
  return reports.find(({ withheld }) => !withheld) ?? first;
}
