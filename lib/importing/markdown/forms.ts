// Finds which form of plan a Markdown file has. A file is read in one form only.
import { basename } from 'node:path';
import { invalid } from '../../errors.js';
import { shellLine } from '../../model/command-line.js';
import { type Passage, type Plan, type SourceFile, STANDARD_INPUT } from '../plans/plan.js';
import type { Tally } from '../unmapped.js';
import { readChecklist } from './checklist.js';
import { readTodos } from './cursor.js';
import { goalOf, passagesOf } from './goal.js';
import { readHeadings } from './headings.js';
import { countLeftOut } from './left-out.js';
import { linesOf } from './lines.js';
import { readList } from './lists.js';
import { type Document, documentOf, type Reading } from './sections.js';
import { readTable } from './table.js';

type Form = (document: Document, tally: Tally) => Reading | undefined | Promise<Reading | undefined>;

function form<Options>(
  reader: (document: Document, tally: Tally, options: Options) => ReturnType<Form>,
  options: Options,
): Form {
  return (document, tally) => reader(document, tally, options);
}

/** The clearest evidence comes first. Ids come before a table, since spec-kit also sums its phases up in a table. */
const FORMS: Form[] = [
  readTodos,
  form(readChecklist, { boxes: 'with-id', takesChecks: true }),
  form(readTable, { needsWork: true }),
  form(readHeadings, { units: ['task', 'story', 'milestone', 'step', 'change'], groups: ['phase'] }),
  form(readChecklist, { boxes: 'numbered' }),
  form(readHeadings, { units: ['phase', 'fix', 'stage'] }),
  form(readHeadings, { units: ['number'], needsWork: true }),
  form(readHeadings, { units: ['test'] }),
  form(readChecklist, { boxes: 'outermost' }),
  form(readHeadings, { units: ['number'] }),
  form(readTable, { needsWork: false }),
  readList,
];

/** The files after the first lie beside the plan, and are only context. */
export async function read([file, ...companions]: SourceFile[], tally: Tally): Promise<Plan> {
  const { path } = file as SourceFile;
  const document = documentOf(path, linesOf(file as SourceFile));
  const reading = await firstReading(document, tally);
  if (!reading)
    throw invalid('malformed-plan', `no clear list of tasks was found in ${path}`, {
      hint: `have an agent make tasks of it: git handoff plan --file ${path === STANDARD_INPUT ? '-' : shellLine([path])}\nor give it a checklist, a numbered list under 'Steps', or headings such as 'Task 1'`,
    });
  const used = new Set(reading.used);
  const goal = goalOf(document, reading, used);
  goal.context = [...goal.context, ...companions.flatMap(contextIn)];
  countLeftOut(document, reading, used, tally);
  return { items: reading.items, identity: reading.identity, goal };
}

async function firstReading(document: Document, tally: Tally): Promise<Reading | undefined> {
  for (const each of FORMS) {
    const reading = await each(document, tally);
    if (reading) return reading;
  }
  return undefined;
}

function contextIn({ path, text }: SourceFile): Passage[] {
  const lines = text.split('\n').map((raw, index) => ({ file: path, line: index + 1, raw }));
  return [{ place: { file: path, line: 1 }, text: `From ${basename(path)}:` }, ...passagesOf(lines)];
}
