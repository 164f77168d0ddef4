// Which reports may go into something that other people will see.
import type { Context } from '../ledger/context.js';
import { type ReportSource, streamReports } from '../ledger/reports/reports.js';
import type { Board } from '../model/board.js';
import type { EvidenceEntry } from '../views/entries.js';

/** By digest, the latest entry for each report that the store shares in the clear and has not redacted. */
export function plainReports(board: Board, evidence: Iterable<EvidenceEntry>): Map<string, EvidenceEntry> {
  const plain = new Map<string, EvidenceEntry>();
  if ((board.store.reports ?? 'plain') !== 'plain') return plain;
  for (const entry of evidence) if (!entry.body.report.withheld) plain.set(entry.body.report.sha256, entry);
  for (const entry of board.entriesByPrefix('redacted', ''))
    if (entry.type === 'redact') plain.delete(entry.body.sha256);
  return plain;
}

/** The bytes of those that this clone has and that match their digests. */
export async function* readPlainReports(
  context: Context,
  source: ReportSource,
  entries: EvidenceEntry[],
): AsyncIterable<{ entry: EvidenceEntry; bytes: Buffer }> {
  const byReport = new Map(entries.map((entry) => [entry.body.report, entry]));
  for await (const [report, state] of streamReports(context, source, [...byReport.keys()])) {
    if (state.status === 'corrupt') context.warn(`left out report ${report.sha256}: ${state.why}`);
    if (state.status === 'unavailable' && state.cause === 'not-fetched')
      context.warn("left out reports that have not reached this clone; run 'git handoff sync'");
    if (state.status === 'intact' && !state.sealed)
      yield { entry: byReport.get(report) as EvidenceEntry, bytes: state.bytes };
  }
}
