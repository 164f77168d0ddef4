// What a plan says of its tasks away from their headings: in a list of boxes under "Progress", or in a table with a status.
import { type Mark, markNamed, markOf } from '../plans/marks.js';
import { plain } from './inline.js';
import { type Heading, hasBox, type Line, linesUnder } from './lines.js';
import { cellsOf } from './table.js';

const PROGRESS = /^\W*progress( (tracking|tracker|log|summary|overview|checklist))?$/i;
const STATUS_COLUMN = /^(status|state|progress|done)\??$/i;

export interface Report {
  line: Line;
  /** The words that name the task. */
  about: string;
  /** A row's other words, such as the task's title. */
  words?: string[];
  /** A row's status. A box speaks by its tick. */
  mark?: Mark;
}

/** `tasks` are the headings that become tasks. */
export function progressLines(lines: Line[], headings: Heading[], tasks: Set<Heading>): Line[] {
  const at = headings.findIndex(
    ({ text }, index) => PROGRESS.test(text) && linesUnder(lines, headings, index, tasks).some(hasBox),
  );
  return at < 0 ? [] : [lines[(headings[at] as Heading).index] as Line, ...linesUnder(lines, headings, at, tasks)];
}

export function boxReports(progress: Line[]): Report[] {
  return progress.filter(hasBox).map((line) => ({
    line,
    about: plain(line.item?.words ?? '').replace(/^(\(.*?\)\s*)?((completed|finished|implemented)\s+)?/i, ''),
  }));
}

/** A bare number in the first column gets its unit from the header, as "2" does under "Phase". */
export function rowReports(lines: Line[]): Report[] {
  const reports: Report[] = [];
  let header: string[] = [];
  for (const line of lines) {
    if (line.startsTable || !line.text.includes('|')) {
      header = line.startsTable ? cellsOf(line).map(plain) : [];
      continue;
    }
    const cells = cellsOf(line).map(plain);
    const column = header.findIndex((cell) => STATUS_COLUMN.test(cell));
    if (column < 1) continue;
    const [first = '', ...words] = cells.toSpliced(column, 1);
    const status = cells[column] ?? '';
    const about = /^\d/.test(first) ? `${header[0]} ${first}` : first;
    reports.push({ line, about, words: words.filter(Boolean), mark: markNamed(status) ?? markOf(status) });
  }
  return reports;
}
