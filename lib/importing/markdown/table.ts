// A plan as a table with a column such as "Blocked by". A heading further down that starts as a row does gives its body.

import { markNamed, markOf, standingOf } from '../plans/marks.js';
import { faultIn, type PlanItem, priorityOf, stateOf } from '../plans/plan.js';
import type { Tally } from '../unmapped.js';
import { plain } from './inline.js';
import { bodyOf, type Heading, headingsOf, type Line, linesUnder } from './lines.js';
import type { Document, Reading } from './sections.js';

/** The first column that fits takes each role. */
const ROLES = {
  after: /^(blocked.?by|depends?( on)?|depends.on|dependenc(y|ies)|deps|after|prerequisites?|requires|needs)\b/,
  number: /^(#|no\.?|nr\.?|n|num(ber)?|order)$/,
  name: /^(name|id|slug|key|slice|(task|slice|step) (id|name))$/,
  title: /^(title|summary)$/,
  state: /^(status|state|done)$/,
  priority: /^(priority|prio)$/,
  labels: /^(labels?|tags?)$/,
};
/**
 * Matches a column that only a table of work has. A "Requires" column is not enough: a table of libraries may have one.
 */
const OF_WORK = /^(#|no\.?$|(id|slug|title|summary|task|step|slice|milestone|story|ticket|issue|blocked.?by)s?\b)/i;
const NUMBER = /^#?(\d+(?:\.\d+)*[a-z]?)\.?$/i;
const NONE = /^([-–—−]+|none|n\/a|nothing|∅)?\.?$/i;

interface Row extends Partial<Record<keyof typeof ROLES, string>> {
  line: Line;
  /** The other columns, as lines for the body. */
  rest: string[];
}

/** With `needsWork`, only the tables count whose header says that they list work. */
export function readTable(
  { lines, sections }: Document,
  tally: Tally,
  { needsWork }: { needsWork: boolean },
): Reading | undefined {
  const headers = headersOf(lines).filter((line) => !needsWork || headingsIn(line).some((cell) => OF_WORK.test(cell)));
  const rows = [...rowsOf(lines, new Set(headers))];
  if (rows.length === 0) return undefined;
  const byAlias = new Map<string, number>();
  for (const [index, { number, name, line }] of rows.entries()) {
    for (const alias of aliasesOf([number, name])) {
      if (byAlias.has(alias)) throw faultIn(line, 'repeated-id', `an earlier row is also '${alias}'`);
      byAlias.set(alias, index);
    }
  }
  const find = finder(rows, byAlias);
  const bodies = bodiesOf(lines, rows, find);
  const keys = rows.map(({ number, name, title = '' }) => aliasOf(name || number || title));
  const items = rows.map((row, index): PlanItem => {
    const { line: place, name, title, state = '', priority = '', labels = '', rest } = row;
    if (!(title || name)) throw faultIn(place, 'invalid-field', 'the row has no title');
    const stated = markNamed(state);
    const titleCell = cellsOf(place).find((cell) => plain(cell) === (title || name)) ?? '';
    const owner = rest.find((each) => /^(owner|assignee):/i.test(each)) ?? '';
    const mark = stated ?? markOf(titleCell) ?? markNamed(plain(owner)) ?? sections[place.line - 1]?.mark;
    const standing = stateOf(state, place, stated ? undefined : tally);
    return {
      place,
      key: keys[index] as string,
      name: name ?? '',
      title: (title || name) as string,
      body: [rest.join('\n'), bodyOf(bodies.get(index)?.slice(1) ?? [])].filter(Boolean).join('\n\n'),
      priority: priorityOf(priority),
      labels: labels
        .split(',')
        .map((label) => label.trim())
        .filter((label) => !NONE.test(label)),
      after: dependenciesOf(row, find).map((other) => ({ key: keys[other] as string })),
      ...(standing.state === 'open' ? standingOf(mark, place, (title || name) as string, tally) : standing),
    };
  });
  const tables = [
    ...headers.flatMap((header) => [header, lines[header.line] as Line]),
    ...rows.map(({ line }) => line),
  ];
  return { items, identity: 'title-or-key', used: [...tables, ...[...bodies.values()].flat()] };
}

/** The first line of each table that has a column such as "Blocked by". */
export function headersOf(lines: Line[]): Line[] {
  return lines.filter(
    (line) => line.startsTable && headingsIn(line).some((cell) => ROLES.after.test(cell.toLowerCase())),
  );
}

function headingsIn(header: Line): string[] {
  return cellsOf(header).map(plain);
}

function* rowsOf(lines: Line[], headers: Set<Line>): Iterable<Row> {
  let header: string[] | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    if (line.startsTable) {
      header = headers.has(line) ? headingsIn(line) : undefined;
      index++;
    } else if (header && line.text.includes('|')) {
      const cells = cellsOf(line);
      if (cells.slice(header.length).some(Boolean))
        throw faultIn(
          line,
          'malformed-plan',
          "the row has more cells than its header; write a '|' inside a cell as '\\|'",
        );
      if (cells.length < header.length && !/\|$/.test(line.text) && /^\s*\|/.test(line.text))
        throw faultIn(line, 'malformed-plan', 'the row is cut short');
      if (cells.some(Boolean)) yield rowOf(line, header, cells);
      // A blank line between two rows does not end the plan.
    } else if (line.text !== '') header = undefined;
  }
}

/** The parser pads and cuts each row to fit its header, which would hide a misplaced dependency. */
export function cellsOf({ text }: Line): string[] {
  const cells = text
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/);
  return cells.map((cell) => cell.replaceAll('\\|', '|').trim());
}

function rowOf(line: Line, header: string[], cells: string[]): Row {
  const row: Row = { line, rest: [] };
  const others: [heading: string, cell: string][] = [];
  for (const [column, heading] of header.entries()) {
    const cell = cells[column] ?? '';
    const role = (Object.keys(ROLES) as (keyof typeof ROLES)[]).find(
      (each) => !(each in row) && ROLES[each].test(heading.toLowerCase()),
    );
    if (role === 'state' && /^done$/i.test(heading))
      row.state = plain(cell).replace(/^yes$/i, 'done').replace(/^no$/i, '');
    else if (role) row[role] = plain(cell);
    else if (cell) others.push([heading, cell]);
  }
  // Under a heading such as "Task" or "Step", only the cell itself says what it is.
  const take = (fits: (text: string) => boolean): string | undefined => {
    const [found] = others.splice(others.findIndex(([, cell]) => fits(plain(cell))) >>> 0, 1);
    return found && plain(found[1]);
  };
  if (row.name && NUMBER.test(row.name) && !row.number) {
    row.number = row.name;
    row.name = undefined;
  }
  if (row.name && /\s/.test(row.name)) {
    row.rest = row.title ? [row.title] : [];
    row.title = row.name;
    row.name = undefined;
  }
  const isFirst = (text: string): boolean => text === plain(others[0]?.[1] ?? '');
  row.number ??= take((text) => isFirst(text) && text === plain(cells[0] ?? '') && NUMBER.test(text));
  row.name ??= take((text) => isFirst(text) && /^[\w.]+(-[\w.]+)+$|^[a-z]+\d+$/i.test(text));
  row.title ||= take(() => true);
  row.rest.push(...others.map(([heading, cell]) => `${heading}: ${cell}`));
  return row;
}

function aliasesOf(texts: (string | undefined)[]): Set<string> {
  return new Set(texts.filter((text): text is string => Boolean(text)).map(aliasOf));
}

function aliasOf(text: string): string {
  return (NUMBER.exec(text)?.[1]?.replace(/^0+(?=\d)/, '') ?? text).toLowerCase();
}

/**
 * Finds a row by its id, its title or a short form such as `s-02` for `s-02-pay`. The last two must fit only one row.
 */
function finder(rows: Row[], byAlias: Map<string, number>): (text: string) => number | undefined {
  const loose = new Map<string, number | undefined>();
  for (const [index, { name = '', title = '' }] of rows.entries()) {
    const [short, digits] = /^[a-z]*-?(\d+)/i.exec(name) ?? [];
    for (const alias of aliasesOf([title, short, digits])) loose.set(alias, loose.has(alias) ? undefined : index);
  }
  return (text) => {
    const alias = aliasOf(text.replace(/^(task|step|slice|phase)s?\s+/i, ''));
    return byAlias.get(alias) ?? loose.get(alias) ?? loose.get(aliasOf(text));
  };
}

function dependenciesOf({ after = '', line }: Row, find: (text: string) => number | undefined): number[] {
  const read = (text: string): number[] | undefined => {
    const whole = find(text);
    if (whole !== undefined) return [whole];
    if (NONE.test(text)) return [];
    for (const { index, 0: dash } of text.matchAll(/\s*([-–—]|\.{2,3}|…|\bto\b|\bthrough\b)\s*/g)) {
      const from = find(text.slice(0, index));
      const to = find(text.slice(index + dash.length));
      if (from !== undefined && to !== undefined && from <= to)
        return Array.from({ length: to - from + 1 }, (_, step) => from + step);
    }
    return undefined;
  };
  const parts = after
    .replace(/^\(([^)]*)\)$/, '$1')
    .replace(/\([^)]*\)/g, '')
    .split(/[,;&+]|\band\b/)
    .map((part) => part.trim());
  const found =
    read(after) ??
    parts.flatMap(
      (part) =>
        read(part) ??
        part.split(/[\s/]+/).flatMap((word) => {
          const rows = read(word);
          if (!rows) throw faultIn(line, 'unreadable-dependency', `'${part}' names no row of the table`);
          return rows;
        }),
    );
  return [...new Set(found)];
}

/** The section of each row that has one, with its heading. */
function bodiesOf(lines: Line[], rows: Row[], find: (text: string) => number | undefined): Map<number, Line[]> {
  const headings = headingsOf(lines);
  const rowOfHeading = new Map<Heading, number>();
  for (const heading of headings.filter(({ index }) => index > (rows[0] as Row).line.line - 1)) {
    const [, first = ''] = /^((?:(?:task|step|slice|phase)\s+)?\S+?)[.:)]?(?:\s|$)/i.exec(heading.text) ?? [];
    const row = find(first) ?? find(heading.text);
    if (row !== undefined) rowOfHeading.set(heading, row);
  }
  // Only the outermost headings count, so that a numbered step inside one row's section is not taken for another row's.
  const depth = Math.min(...new Set([...rowOfHeading.keys()].map((heading) => heading.depth)));
  const bodies = new Map<number, Line[]>();
  for (const [at, heading] of headings.entries()) {
    const row = heading.depth === depth ? rowOfHeading.get(heading) : undefined;
    if (row !== undefined && !bodies.has(row))
      bodies.set(row, [lines[heading.index] as Line, ...linesUnder(lines, headings, at)]);
  }
  return bodies;
}
