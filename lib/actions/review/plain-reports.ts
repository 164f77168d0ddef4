// Which reports may go into something that other people will see.
import type { Context } from '../../ledger/context.js';
import { type ReportSource, readReports } from '../../ledger/reports/reports.js';
import { LIMITS } from '../../limits.js';
import type { Board } from '../../model/board.js';
import type { EvidenceEntry } from '../../views/entries.js';

/** By digest, the latest entry for each report that the store shares in the clear and has not redacted. */
export function plainReports(board: Board, evidence: Iterable<EvidenceEntry>): Map<string, EvidenceEntry> {
  const plain = new Map<string, EvidenceEntry>();
  if ((board.store.reports ?? 'plain') !== 'plain') return plain;
  for (const entry of evidence) if (!entry.body.report.withheld) plain.set(entry.body.report.sha256, entry);
  for (const entry of board.entriesByPrefix('redacted', ''))
    if (entry.type === 'redact') plain.delete(entry.body.sha256);
  return plain;
}

/** The bytes of those that this clone has and that match their digests, in groups that fit in memory. */
export async function* readPlainReports(
  context: Context,
  source: ReportSource,
  entries: EvidenceEntry[],
): AsyncIterable<{ entry: EvidenceEntry; bytes: Buffer }[]> {
  for (let start = 0, end = 0; start < entries.length; start = end) {
    for (let size = 0; end < entries.length && size < LIMITS.report / 2; end++)
      size += entries[end]?.body.report.bytes ?? 0;
    const group = entries.slice(start, end);
    const states = await readReports(
      context,
      source,
      group.map(({ body }) => body.report),
    );
    yield group.flatMap((entry, index) => {
      const state = states[index];
      if (state?.status === 'corrupt') context.warn(`left out report ${entry.body.report.sha256}: ${state.why}`);
      return state?.status === 'intact' && !state.sealed ? [{ entry, bytes: state.bytes }] : [];
    });
  }
}
