// Finds which kind of plan a Markdown file is.
import { invalid } from '../../errors.js';
import type { Tally } from '../unmapped.js';
import { readChecklist } from './markdown-checklist.js';
import { numberedAmong, readHeadings } from './markdown-headings.js';
import { BOX, headingsOf, type Line, linesOf } from './markdown-lines.js';
import { headersOf, readTable } from './markdown-table.js';
import type { Plan, SourceFile } from './plan.js';

/**
 * Tries each form in turn. A checklist with ids comes before a table, since spec-kit also sums its phases up in a
 * table.
 */
export function read([file]: SourceFile[], tally: Tally): Plan {
  const lines = linesOf(file as SourceFile);
  const plan =
    readChecklist(lines, tally, { needsIds: true }) ??
    readTable(lines, tally, { needsWork: true }) ??
    readHeadings(lines, tally) ??
    readChecklist(lines, tally, { needsIds: false }) ??
    readTable(lines, tally, { needsWork: false });
  if (plan) {
    countLeftOut(lines, new Set(plan.used), tally);
    return { items: plan.items, identity: plan.identity };
  }
  throw invalid('malformed-plan', `no plan was found in ${file?.path}`, {
    hint: "it needs a table with a 'Blocked by' column, a checklist, or headings such as 'Task 1'\nfor a single task, run 'git handoff add --spec FILE'",
  });
}

/** A file is read in one form only, so this tells the user of whatever looks like work in another form. */
function countLeftOut(lines: Line[], used: Set<Line>, tally: Tally): void {
  const tasks = numberedAmong(headingsOf(lines)).filter(({ unit }) => unit === 'task');
  const others = new Set([...headersOf(lines), ...tasks.map(({ heading }) => lines[heading.index])]);
  for (const line of lines)
    if (!used.has(line) && (others.has(line) || BOX.test(line.text))) tally.add('left-out', line, line.text.trim());
}
