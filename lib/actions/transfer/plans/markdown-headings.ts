// An agent's plan, with a heading such as "Task 2" for each unit. Units follow each other, unless they say what they need.
import { titleFrom } from '../../tasks/definition.js';
import type { Tally } from '../unmapped.js';
import { Order } from './markdown-checklist.js';
import { BOX, bodyOf, type Heading, headingsOf, type Line, linesUnder, plain } from './markdown-lines.js';
import { faultIn, keyKeeper, type Link, type Plan, type PlanItem } from './plan.js';

/** The first of these that a plan uses is its unit. The others are then parts of a unit, or groups of them. */
const UNITS = ['task', 'milestone', 'step', 'phase'];
const FINISHED = /\s*(✅|\((done|completed?)\)|\[x\])\s*/iu;
const STATED = /^(?:[-*] )?(?:depends on|blocked by|dependencies):\s*(.*)$/i;

export function readHeadings(lines: Line[], tally: Tally): Plan | undefined {
  const headings = withProseMilestones(lines, headingsOf(lines));
  const pattern = UNITS.map(
    (unit) => new RegExp(`^${unit}\\s+#?(\\d+(?:\\.\\d+)*[a-z]?)\\b[\\s:.)—–-]*(.*)$`, 'i'),
  ).find((each) => headings.some(({ text }) => each.test(text.replace(FINISHED, ''))));
  if (!pattern) return undefined;
  const units = new Set(headings.filter(({ text }) => pattern.test(text.replace(FINISHED, ''))));
  const progress = headings.findIndex(({ text }) => /^progress$/i.test(text));
  const isAllDone = progress >= 0 && isTicked(linesUnder(lines, headings, progress, units));
  if (progress >= 0 && !isAllDone) tally.add('progress', lines[(headings[progress] as Heading).index] as Line);

  const [unique, order, keyOfNumber] = [keyKeeper(), new Order(), new Map<string, string>()];
  const read = headings.flatMap((heading, at) => {
    if (!units.has(heading)) return [];
    const [text, place] = [heading.text.replace(FINISHED, ''), lines[heading.index] as Line];
    const [, number = '', words] = pattern.exec(text) ?? [];
    const under = linesUnder(lines, headings, at, units);
    const isProse = !place.text.trimStart().startsWith('#');
    const title = titleFrom(
      isProse ? (text.split(/(?<=\D\.)\s/)[0] as string).replace(/^\S+ \S+[:.] /, '') : words || text,
    );
    const key = unique(title, place);
    const state = isAllDone || FINISHED.test(heading.text) || isTicked(under) ? 'done' : 'open';
    const item: PlanItem = {
      ...{ key, place, title, state, labels: [], name: `${text.split(/\s/)[0]?.toLowerCase()}-${number}` },
      body: bodyOf(isProse ? [place, ...under] : under),
      after: order.add({ key, state }),
    };
    keyOfNumber.set(number, key);
    return { item, stated: under.find(({ text: each }) => STATED.test(each.replace(/[*_]{2}/g, ''))) };
  });
  for (const { item, stated } of read) item.after = (stated && statedIn(stated, keyOfNumber)) ?? item.after;
  const implied = read.find(({ item }) => item.after.some(({ isGuess }) => isGuess));
  if (implied) tally.add('implied-order', implied.item.place);
  return { items: read.map(({ item }) => item), identity: 'title' };
}

/** An ExecPlan may tell its milestones as paragraphs. */
function withProseMilestones(lines: Line[], headings: Heading[]): Heading[] {
  if (headings.some(({ text }) => /^(task|milestone)\s+\d/i.test(text))) return headings;
  const paragraphs = lines.flatMap(({ text }, index) =>
    /^\**milestone\s+\d/i.test(text) && !lines[index - 1]?.text ? { index, depth: 7, text: plain(text) } : [],
  );
  return [...headings, ...paragraphs].sort((one, other) => one.index - other.index);
}

function isTicked(lines: Line[]): boolean {
  const ticks = lines.flatMap(({ text }) => BOX.exec(text)?.[2] ?? []);
  return ticks.length > 0 && ticks.every((tick) => tick.trim());
}

/** Undefined if the line is about something else than the plan's units, such as libraries. */
function statedIn(line: Line, keyOfNumber: Map<string, string>): Link[] | undefined {
  const [, list = ''] =
    STATED.exec(
      plain(line.text)
        .replace(/\([^)]*\)/g, '')
        .trim(),
    ) ?? [];
  if (/^(none|nothing|[-–—])\.?$/i.test(list)) return [];
  if (!/^((task|milestone|step|phase)s?\s+)?#?\d/i.test(list)) return undefined;
  const numbers = [...keyOfNumber.keys()];
  const indexOf = (number: string): number => {
    if (!keyOfNumber.has(number)) throw faultIn(line, 'unreadable-dependency', `the plan has no unit ${number}`);
    return numbers.indexOf(number);
  };
  return [...list.matchAll(/(\d+(?:\.\d+)*[a-z]?)(?:\s*[-–]\s*(\d+(?:\.\d+)*[a-z]?))?/g)]
    .flatMap(([, from = '', to = from]) => numbers.slice(indexOf(from), indexOf(to) + 1))
    .map((number) => ({ key: keyOfNumber.get(number) as string }));
}
