// A captured report, as its page shows it.
import { stripVTControlCharacters } from 'node:util';
import { formatBytes } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { type EvidenceEntry, taskNameOf, toEvidenceView } from '../../views/entries.js';
import type { Report } from '../shapes.js';

const LISTED_RUNS = 10;

/** Of a report that is longer than `limit` bytes, the text is its start and its end. */
export function reportOf(board: Board, sha256: string, bytes: Buffer, limit: number): Report {
  const parts =
    bytes.length <= limit
      ? [asShown(bytes)]
      : [
          asShown(bytes.subarray(0, limit / 2)),
          `[${formatBytes(bytes.length - limit)} left out here]`,
          asShown(bytes.subarray(-limit / 2)),
        ];
  const entries = board.recent('report', sha256, LISTED_RUNS).entries as EvidenceEntry[];
  const runs = entries.map((entry) => {
    const { envelope, label, outcome, passed, time } = toEvidenceView(entry);
    return { envelope, task: taskNameOf(board, entry) ?? '', label, outcome, passed, time };
  });
  return { sha256, size: formatBytes(bytes.length), text: parts.join('\n\n'), runs };
}

/** A progress line overwrites itself, so only its last state is shown, as a terminal would. */
function asShown(bytes: Buffer): string {
  return stripVTControlCharacters(bytes.toString())
    .replace(/\r+(?=\n|$)/g, '')
    .split('\n')
    .map((line) => line.slice(line.lastIndexOf('\r') + 1))
    .join('\n');
}
