// Tells the user of whatever looks like work, but is in no task and no check.
import type { Tally } from '../unmapped.js';
import { numberedAmong } from './headings.js';
import { hasBox, headingsOf, type Line } from './lines.js';
import type { Document, Reading } from './sections.js';
import { headersOf } from './table.js';

/** Wider than a real box, so that one in a quote, or with a space missing, is named too. */
const LIKE_A_BOX = /^[\s>]*([-*+•]|\d+[.)])?\s*\[[ xX]?\](?!\()/;

export function countLeftOut(
  { lines, sections }: Document,
  { items, identity }: Reading,
  used: Set<Line>,
  tally: Tally,
): void {
  const starts = items.map(({ place }) => lines[place.line - 1] as Line);
  const tasks = new Set(starts);
  const groups = groupsOf(lines, tasks);
  const isOfList = starts.some((line) => line.item && !hasBox(line));
  const needsIds = identity === 'title-or-key' && starts.some(hasBox);
  // The headings of a plan in front matter only spell its todos out.
  const isOfTodos = starts.every(({ text }) => !text);
  const numbered = isOfTodos ? [] : numberedAmong(headingsOf(lines)).map(({ heading }) => lines[heading.index]);
  const others = new Set([...headersOf(lines), ...numbered]);
  for (const [index, line] of lines.entries()) {
    const { heading, item, raw, text, isIndentedCode } = line;
    if (used.has(line) || groups.has(line) || (heading && sections[index + 1]?.topic === 'checks')) continue;
    const { topic } = sections[index] ?? {};
    const isBesideBoxes = item && [lines[item.end], lines[index - 1]].some((next) => next?.item && tasks.has(next));
    const isStep = item?.isNumbered && topic === 'work' && !isOfTodos;
    const isBullet = item && !item.parent && topic !== 'background' && (isOfList || isStep || isBesideBoxes);
    if (isBullet || others.has(line) || LIKE_A_BOX.test(isIndentedCode ? raw.trim() : text.trim()))
      tally.add(needsIds && hasBox(line) ? 'no-id' : 'left-out', line, raw.trim().slice(0, 200));
  }
}

/** The headings and bullets that have tasks under them. */
function groupsOf(lines: Line[], starts: Set<Line>): Set<Line> {
  const groups = new Set<Line>();
  const above: Line[] = [];
  for (const line of lines) {
    const { heading, item } = line;
    while (heading && (above.at(-1)?.heading?.depth ?? 0) >= heading.depth) above.pop();
    if (starts.has(line)) for (const each of above) groups.add(each);
    if (starts.has(line) && item?.parent) groups.add(lines[item.parent.index] as Line);
    if (heading) above.push(line);
  }
  return groups;
}
