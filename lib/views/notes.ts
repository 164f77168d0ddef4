import type { Board } from '../model/board.js';
import { type EvidenceEntry, labelOf, outcomeOf, taskNameOf } from './entries.js';
import { oneLine } from './text.js';

/** The note on an observed commit: a line for each report. */
export function noteText(board: Board, entries: EvidenceEntry[]): string {
  return entries.map((entry) => `${noteLine(board, entry)}\n`).join('');
}

function noteLine(board: Board, entry: EvidenceEntry): string {
  const { body, id, setAside } = entry;
  const fields = [
    taskNameOf(board, entry),
    JSON.stringify(oneLine(labelOf(body), 200)),
    outcomeOf(body),
    `report ${body.report.sha256}`,
    `envelope ${id}`,
    body.after.dirty ? 'dirty' : 'clean',
    ...(setAside ? ['set aside'] : []),
  ];
  return fields.join('  ');
}
