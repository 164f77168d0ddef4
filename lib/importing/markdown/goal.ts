// What is left of a plan beside its tasks: its checks become the goal's acceptance list, and its prose the context.
import { basename, dirname } from 'node:path';
import { titleFrom } from '../../actions/tasks/definition.js';
import { LIMITS } from '../../limits.js';
import { type Passage, type PlanGoal, STANDARD_INPUT } from '../plans/plan.js';
import { bodyOf, frontMatterLength, itemsAbove, type Line, type ListItem, linesInside } from './lines.js';
import { type Document, isAboutChecks, type Reading } from './sections.js';

/** Every `tasks.md` of Kiro and OpenSpec is headed so. Its folder says what it is about. */
const SAYS_NOTHING = /^(implementation )?(plan|tasks)$/i;

/** Adds the lines of the acceptance list to `used`. */
export function goalOf(document: Document, reading: Reading, used: Set<Line>): PlanGoal {
  const { path, lines, title } = document;
  const acceptance = acceptanceOf(document, used);
  const start = frontMatterLength(lines.map(({ raw }) => raw));
  const rest = lines.slice(start).filter((line) => !used.has(line) && !(title && line.heading === title));
  // A plan of Cursor's has its overview also where it has no todos.
  const stated = lines.slice(0, start).map(({ raw }) => /^overview: *"?([^|>].*?)"? ?$/.exec(raw)?.[1]);
  const text = reading.overview ?? stated.find(Boolean);
  const overview = text ? [{ place: { file: path, line: 1 }, text }] : [];
  return {
    title: titleFrom(reading.title || titleOf(document)),
    context: [...overview, ...passagesOf(withoutEmptySections(rest))],
    acceptance,
  };
}

function titleOf({ path, title }: Document): string {
  const stem = basename(path).replace(/(\.plan)?\.\w+$/, '');
  const folder = stem === 'tasks' ? basename(dirname(path)).replace(/^\.+$/, '') : '';
  if (title && !(folder && SAYS_NOTHING.test(title.text))) return title.text;
  return folder || (path === STANDARD_INPUT ? 'Imported plan' : stem);
}

function acceptanceOf(document: Document, used: Set<Line>): Passage[] {
  const { lines, sections } = document;
  const checks: Passage[] = [];
  const isCheck = ({ index }: ListItem): boolean => isAboutChecks(sections[index] ?? {});
  const groups = new Set(lines.flatMap(({ item }) => (item?.box === undefined ? [] : itemsAbove(item))));
  for (const line of lines) {
    const { item } = line;
    if (!item || used.has(line) || !isCheck(item) || (item.box === undefined && groups.has(item))) continue;
    const { mark } = sections[item.index] ?? {};
    if (mark === 'dropped' || mark === 'optional' || item.words.startsWith('~~')) continue;
    const details = linesInside(lines, item);
    const text = `${item.words}\n${bodyOf(details)}`.trim();
    // A check that does not fit stays in the context, and is counted as left out.
    if (!text || checks.length >= LIMITS.listItems || Buffer.byteLength(text) > LIMITS.contextString) continue;
    checks.push({ place: line, text });
    for (const each of [line, ...details]) used.add(each);
  }
  return checks.length > 0 ? checks : checkInProse(document, used);
}

/** A section such as "Verification" that has no list is one check. */
function checkInProse({ lines, sections }: Document, used: Set<Line>): Passage[] {
  const told = lines.filter((line, index) => {
    const { topic, mark } = sections[index] ?? {};
    return topic === 'checks' && !mark && !line.heading && !used.has(line);
  });
  const text = bodyOf(told);
  const place = told.find(({ raw }) => /\p{L}/u.test(raw));
  if (!place || told.some(({ item }) => item) || Buffer.byteLength(text) > LIMITS.contextString) return [];
  for (const line of told) used.add(line);
  return [{ place, text }];
}

/** Drops each heading that has nothing left under it. */
function withoutEmptySections(lines: Line[]): Line[] {
  let next: Line | undefined;
  const isKept = (line: Line): boolean => {
    if (/^\s*([-=]{3,})?\s*$/.test(line.raw)) return !line.text || next !== undefined;
    if (line.heading && (!next || (next.heading?.depth ?? Infinity) <= line.heading.depth)) return false;
    next = line;
    return true;
  };
  return lines.toReversed().filter(isKept).reverse();
}

/** Splits text at its blank lines, so that a fault in it can be named by its paragraph. */
export function passagesOf(lines: Pick<Line, 'file' | 'line' | 'raw'>[]): Passage[] {
  const passages: Passage[] = [];
  let open: Passage | undefined;
  for (const { file, line, raw } of lines) {
    if (!raw.trim()) open = undefined;
    else if (open) open.text += `\n${raw.trimEnd()}`;
    else {
      open = { place: { file, line }, text: raw.trimEnd() };
      passages.push(open);
    }
  }
  return passages;
}
