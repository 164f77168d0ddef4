// Finds which kind of plan a Markdown file is.
import { invalid } from '../../../errors.js';
import type { Tally } from '../unmapped.js';
import { readChecklist } from './markdown-checklist.js';
import { readHeadings } from './markdown-headings.js';
import { linesOf } from './markdown-lines.js';
import { readTable } from './markdown-table.js';
import type { Plan, SourceFile } from './plan.js';

/** A checklist with ids comes before a table, since spec-kit sums its phases up in one. */
export function read([file]: SourceFile[], tally: Tally): Plan {
  const lines = linesOf(file as SourceFile);
  const plan =
    readChecklist(lines, tally, { needsIds: true }) ??
    readTable(lines, tally) ??
    readHeadings(lines, tally) ??
    readChecklist(lines, tally, { needsIds: false });
  if (plan) return plan;
  throw invalid('malformed-plan', `no plan was found in ${file?.path}`, {
    hint: "it needs a table with a 'Blocked by' column, a checklist, or headings such as 'Task 1'\nfor a single task, run 'git handoff add --spec FILE'",
  });
}
