// Divides reports among pushes, so that a host's size limit or a slow link holds back as few of them as it can.
import type { FileEdit } from '../../git/object-batch.js';
import type { Board } from '../../model/board.js';
import type { EntryOf } from '../../model/state.js';
import { reportAt } from './reports-ref.js';

export interface OutgoingReport {
  sha256: string;
  /** The size of the report, or 0 where only its list of keys changes. */
  bytes: number;
  files: [path: string, edit: FileEdit][];
}

/** Half of the megabyte that proxies commonly allow a request. */
export const PART_BYTES = 512 * 1024;
/** Allows for a report's folders, and for its list of keys. */
const OVERHEAD_BYTES = 1024;

/** Groups the files that `edits` write by report. Deletions are left out. */
export function reportsIn(board: Board, edits: Map<string, FileEdit>): OutgoingReport[] {
  const reports = new Map<string, OutgoingReport>();
  for (const [path, edit] of edits) {
    const at = reportAt(path);
    if (!at || edit === null) continue;
    const report = reports.get(at.digest) ?? { sha256: at.digest, bytes: 0, files: [] };
    const [entry] = board.entriesBy('report', at.digest) as EntryOf<'capture' | 'scan'>[];
    if (at.form !== 'keys') report.bytes = entry?.body.report.bytes ?? 0;
    report.files.push([path, edit]);
    reports.set(at.digest, report);
  }
  return [...reports.values()];
}

/** Smallest first. A part is over `PART_BYTES` only if it is a single report, which cannot be divided. */
export function intoParts<Report extends { bytes: number }>(reports: Report[]): Report[][] {
  const parts: Report[][] = [];
  let room = 0;
  for (const report of [...reports].sort((one, other) => one.bytes - other.bytes)) {
    const size = report.bytes + OVERHEAD_BYTES;
    if (size > room) {
      parts.push([]);
      room = PART_BYTES;
    }
    parts.at(-1)?.push(report);
    room -= size;
  }
  return parts;
}
