// An agent's plan, with a heading such as "Task 2" for each unit. Units follow each other, unless they say what they need.
import { titleFrom } from '../../actions/tasks/definition.js';
import type { Tally } from '../unmapped.js';
import { Order } from './markdown-checklist.js';
import { Statements } from './markdown-dependencies.js';
import {
  BOX,
  bodyOf,
  type Heading,
  headingsOf,
  isTick,
  type Line,
  linesUnder,
  type MarkdownPlan,
  plain,
} from './markdown-lines.js';
import { type PlanItem, uniqueKeys } from './plan.js';

/** The first of these that a plan uses is its unit. The others are then parts of a unit, or groups of them. */
const UNITS = ['task', 'milestone', 'step', 'phase'];
const NUMBER = String.raw`\d+(?:\.\d+)*[a-z]?`;
const NUMBERED = new RegExp(String.raw`^[^\p{L}\p{N}]*(${UNITS.join('|')})\s+#?(${NUMBER})\b[\s:.)—–-]*(.*)$`, 'iu');
const MARK = String.raw`(?:[✅✔✓]\uFE0F?|\((?:done|completed?)\)|\[x\])`;
/** A "done" mark counts only before a title or after it. Inside it, or in backticks, it is part of the title. */
const MARK_BEFORE = new RegExp(String.raw`^([*_]*(?:[a-z]+\s+#?${NUMBER}[\s:.*_—–-]+)?)${MARK}\s*`, 'iu');
const MARK_AFTER = new RegExp(String.raw`\s[*_]*${MARK}[*_]*$`, 'iu');
const LEAD = /(?:^[\s>+-]*|\()(?:depends on|blocked by)\b:?|\b(?:depends on|blocked by|dependencies|prerequisites?):/;

interface Numbered {
  heading: Heading;
  /** Its index among all headings. */
  at: number;
  unit: string;
  number: string;
  words: string;
  /** The whole heading, without its mark. */
  text: string;
}

export function readHeadings(lines: Line[], tally: Tally): MarkdownPlan | undefined {
  const headings = withProseMilestones(lines, headingsOf(lines));
  const numbered = numberedAmong(headings);
  const main = UNITS.find((each) => numbered.some(({ unit }) => unit === each));
  if (!main) return undefined;
  const units = unitsAmong(numbered, main, lines, headings);
  const ends = new Set(units.map(({ heading }) => heading));
  const progressAt = headings.findIndex(({ text }) => /^progress$/i.test(text));
  const progress = progressAt < 0 ? [] : linesUnder(lines, headings, progressAt, ends);
  if (progressAt >= 0) tally.add('progress', lines[(headings[progressAt] as Heading).index] as Line);

  const unique = uniqueKeys();
  const order = new Order();
  const keyOfNumber = new Map<string, string>();
  const read = units.map(({ heading, at, unit, number, words, text }) => {
    const place = lines[heading.index] as Line;
    const under = linesUnder(lines, headings, at, ends);
    const isProse = !place.text.trimStart().startsWith('#');
    const title = titleFrom(
      isProse ? (text.split(/(?<=\D\.)\s/)[0] as string).replace(/^\S+ \S+[:.] /, '') : words || text,
    );
    const key = unique(title, place);
    const name = `${unit}-${number}`;
    const isMarked = MARK_BEFORE.test(heading.markdown) || MARK_AFTER.test(heading.markdown);
    const isTicked = areTicked([...under, ...progress.filter((line) => reportsOn(line, unit, number))]);
    // A mark at the end may only be part of the title, so the user is told that it was taken for "done".
    if (!isTicked && MARK_AFTER.test(heading.markdown)) tally.add('marked-done', place, name);
    const state = isMarked || isTicked ? 'done' : 'open';
    const item: PlanItem = {
      key,
      place,
      title,
      state,
      name,
      labels: [],
      body: bodyOf(isProse ? [place, ...under] : under),
      after: order.add({ key, state }),
    };
    if (unit === main) keyOfNumber.set(number, key);
    return { item, own: [place, ...under] };
  });
  const statements = new Statements({ lead: LEAD, unit: `${main}s?\\s+#?`, id: NUMBER }, keyOfNumber, tally);
  for (const { item, own } of read) {
    const { links, isComplete } = statements.in(own);
    item.after = isComplete ? links : [...links, ...item.after];
  }
  statements.countOthers(lines);
  const implied = read.find(({ item }) => item.after.some(({ isGuess }) => isGuess));
  if (implied) tally.add('implied-order', implied.item.place);
  const used = [...progress, ...read.flatMap(({ own }) => own)];
  return { items: read.map(({ item }) => item), identity: 'title', used };
}

export function numberedAmong(headings: Heading[]): Numbered[] {
  return headings.flatMap((heading, at) => {
    const unmarked = heading.markdown.replace(MARK_BEFORE, '$1').replace(MARK_AFTER, (mark) => {
      // Emphasis that began before the mark must still be closed.
      return /^\s[*_]/.test(mark) ? '' : mark.replace(/[^*_]/g, '');
    });
    const text = plain(unmarked);
    const [, unit, number = '', words = ''] = NUMBERED.exec(text) ?? [];
    return unit ? { heading, at, number, words, text, unit: unit.toLowerCase() } : [];
  });
}

/**
 * The headings that become tasks: those of the main unit, and any other that has check boxes and no such heading below.
 */
function unitsAmong(numbered: Numbered[], main: string, lines: Line[], headings: Heading[]): Numbered[] {
  const mains = new Set(numbered.filter(({ unit }) => unit === main).map(({ heading }) => heading));
  let end = -1;
  return numbered.filter(({ heading, at }) => {
    const under = linesUnder(lines, headings, at, mains);
    const isAlone = (): boolean =>
      heading.index > end &&
      under.length === linesUnder(lines, headings, at, new Set()).length &&
      under.some(({ text }) => BOX.test(text));
    if (!mains.has(heading) && !isAlone()) return false;
    end = heading.index + under.length;
    return true;
  });
}

/** An ExecPlan may tell its milestones as paragraphs. */
function withProseMilestones(lines: Line[], headings: Heading[]): Heading[] {
  if (numberedAmong(headings).some(({ unit }) => unit === 'task' || unit === 'milestone')) return headings;
  const paragraphs = lines.flatMap(({ text }, index) =>
    /^\**milestone\s+\d/i.test(text) && !lines[index - 1]?.text
      ? { index, depth: 7, markdown: text, text: plain(text) }
      : [],
  );
  return [...headings, ...paragraphs].sort((one, other) => one.index - other.index);
}

/** Whether a line of the Progress list is about this unit. It must start with the unit, unlike "Wrote this plan". */
function reportsOn({ text }: Line, unit: string, number: string): boolean {
  const words = plain(BOX.exec(text)?.[3] ?? '').replace(/^(\(.*?\)\s*)?((completed|finished|implemented)\s+)?/i, '');
  const [, named = '', its] = NUMBERED.exec(words) ?? [];
  return named.toLowerCase() === unit && its === number;
}

function areTicked(lines: Line[]): boolean {
  const marks = lines.flatMap(({ text }) => BOX.exec(text)?.[2] ?? []);
  return marks.length > 0 && marks.every(isTick);
}
