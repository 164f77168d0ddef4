import type { Board } from '../model/board.js';
import { type EvidenceEntry, labelOf, outcomeOf, taskNameOf } from './entries.js';
import { oneLine } from './text.js';

/** A note is written anew at each capture, so it must not grow without end. */
const NOTE_LINES = 200;

/** The note on an observed commit: a line for each of its latest reports. */
export function noteText(board: Board, commit: string): string {
  const { entries, earlier } = board.recent('head', commit, NOTE_LINES);
  const names = new Map(
    [...new Map(entries.map((entry) => [entry.subject, entry]))].map(([uid, entry]) => [uid, taskNameOf(board, entry)]),
  );
  const lines = (entries as EvidenceEntry[]).map((entry) => noteLine(names.get(entry.subject), entry));
  return `${[...(earlier > 0 ? [`(${earlier} earlier, in 'git handoff log')`] : []), ...lines].join('\n')}\n`;
}

function noteLine(task: string | null | undefined, entry: EvidenceEntry): string {
  const { body, id, setAside } = entry;
  const fields = [
    task,
    JSON.stringify(oneLine(labelOf(body), 200)),
    outcomeOf(body),
    `report ${body.report.sha256}`,
    `envelope ${id}`,
    body.after.dirty ? 'dirty' : 'clean',
    ...(setAside ? ['set aside'] : []),
  ];
  return fields.join('  ');
}
