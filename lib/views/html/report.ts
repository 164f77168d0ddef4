// A captured report, for either board.
import { stripVTControlCharacters } from 'node:util';
import { formatBytes } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { taskOf } from '../../model/state.js';
import { type EvidenceEntry, labelOf, taskNameOf } from '../entries.js';
import { type Blocks, facts, type Links, linked, utc } from '../pages/document.js';
import { resultOf } from '../pages/history.js';
import { oneLine, plural, shortId } from '../text.js';

/** The most of one report that the page includes: its start and its end. */
export const EXCERPT_BYTES = 64 * 1024;
const LISTED_CAPTURES = 10;

export function reportExcerpt(bytes: Buffer): Blocks {
  const text = (part: Buffer): Blocks[number] => ({
    // A progress line overwrites itself, so only its last state is shown, as a terminal would.
    verbatim: stripVTControlCharacters(part.toString())
      .replace(/\r+(?=\n|$)/g, '')
      .split('\n')
      .map((line) => line.slice(line.lastIndexOf('\r') + 1))
      .join('\n'),
    language: 'text',
  });
  if (bytes.length <= EXCERPT_BYTES) return [bytes.length === 0 ? { paragraph: 'It is empty.' } : text(bytes)];
  return [
    text(bytes.subarray(0, EXCERPT_BYTES / 2)),
    { paragraph: `${formatBytes(bytes.length - EXCERPT_BYTES)} left out here.` },
    text(bytes.subarray(-EXCERPT_BYTES / 2)),
  ];
}

/** Oldest first. Runs that print the same bytes, or nothing, share one report whatever their commands and results. */
export function capturesByReport(evidence: EvidenceEntry[]): Map<string, EvidenceEntry[]> {
  const captures = new Map<string, EvidenceEntry[]>();
  for (const entry of evidence.toSorted((one, other) => one.position - other.position)) {
    const { sha256 } = entry.body.report;
    if (!captures.has(sha256)) captures.set(sha256, []);
    captures.get(sha256)?.push(entry);
  }
  return captures;
}

export function reportBlocks(board: Board, captures: EvidenceEntry[], links: Links): Blocks {
  const { sha256, bytes } = (captures[0] as EvidenceEntry).body.report;
  const rows = captures
    .slice(-LISTED_CAPTURES)
    .map((entry) => [
      utc(entry.time),
      linked({ code: taskNameOf(board, entry) ?? '' }, links.task(taskOf(entry) ?? '')),
      { code: oneLine(labelOf(entry.body), 200) },
      resultOf(entry),
    ]);
  return [
    { heading: ['Report ', { code: shortId(sha256) }], level: 1 },
    facts([
      ['Size', formatBytes(bytes)],
      ['SHA-256', { code: sha256 }],
      ['Exact bytes', { code: `git handoff cat ${shortId(sha256)}` }],
    ]),
    { columns: ['When (UTC)', 'Task', 'Command', 'Result'], rows },
    captures.length > rows.length && { paragraph: `And ${plural(captures.length - rows.length, 'earlier run')}.` },
  ];
}
