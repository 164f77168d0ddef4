// A plan with a heading for each task, such as "Task 2", "US-002" or "2.". They follow each other, unless they say what
// they need.
import { titleFrom } from '../../actions/tasks/definition.js';
import { countContradiction, inDoubt, type Mark, markOf, standingOf } from '../plans/marks.js';
import { Order } from '../plans/order.js';
import { type PlanItem, type Standing, uniqueKeys } from '../plans/plan.js';
import type { Tally } from '../unmapped.js';
import { Statements } from './dependencies.js';
import { plain } from './inline.js';
import { bulletAfter, readBoxes } from './inner-boxes.js';
import { bodyOf, type Heading, hasBox, headingsOf, isTick, type Line, linesUnder } from './lines.js';
import { boxReports, progressLines, type Report, rowReports } from './progress.js';
import {
  type Document,
  isAboutChecks,
  isCalledUnfinished,
  outrightIn,
  type Reading,
  sectionNamed,
  statusIn,
} from './sections.js';

/** The word before a heading's number, as a pattern. */
const UNITS = {
  task: String.raw`tasks?\s+#?`,
  story: String.raw`(?:US-?|(?:user\s+)?stor(?:y|ies)\s+#?)`,
  milestone: String.raw`milestones?\s+#?`,
  step: String.raw`steps?\s+#?`,
  change: String.raw`changes?\s+#?`,
  phase: String.raw`phases?\s+#?`,
  fix: String.raw`fix(?:es)?\s+#?`,
  stage: String.raw`(?:stage|part)s?\s+#?`,
  test: String.raw`tests?\s+#?`,
  number: String.raw`(?=\d+[a-z]?[.):]|\d+\.\d)`,
};

export type Unit = keyof typeof UNITS;

export interface HeadingsForm {
  /** The first of these that a plan uses is its unit. The others are then parts of a unit, or groups of them. */
  units: Unit[];
  /** Whether a heading counts only inside a section such as "Changes" or "Steps". */
  needsWork?: boolean;
  /** Units that are never the main one, but become a task where they hold only boxes. */
  groups?: Unit[];
}

const NUMBER = String.raw`\d+(?:\.\d+)*[a-z]?`;
const NUMBERED = Object.entries(UNITS).map(([unit, word]): [Unit, RegExp] => [
  unit as Unit,
  new RegExp(String.raw`^[^\p{L}\p{N}]*(${word}(${NUMBER}))\b[\s:.)\]—–-]*(.*)$`, 'iu'),
]);
const DONE = String.raw`(?:[✅✔✓]\uFE0F?|\((?:done|completed?)\)|\[x\])`;
/** A "done" mark counts only before a title or after it. Inside it, or in backticks, it is part of the title. */
const DONE_BEFORE = new RegExp(String.raw`^([*_]*(?:(?:[a-z]+[\s-]+#?)?${NUMBER}[\s:.*_—–-]+)?)${DONE}\s*`, 'iu');
const DONE_AFTER = new RegExp(String.raw`\s[*_]*${DONE}[*_]*$`, 'iu');
const LEAD = /(?:^[\s>+-]*|\()(?:depends on|blocked by)\b:?|\b(?:depends on|blocked by|dependencies|prerequisites?):/;

interface Numbered {
  heading: Heading;
  /** Its index among all headings. */
  at: number;
  unit: Unit;
  /** The unit and the number, as they were written. */
  id: string;
  number: string;
  words: string;
  /** The whole heading, without its mark. */
  text: string;
}

export function readHeadings(document: Document, tally: Tally, form: HeadingsForm): Reading | undefined {
  const { lines, sections } = document;
  const headings = withProseHeadings(lines, headingsOf(lines));
  const numbered = numberedAmong(headings).filter((each) => mayBeTask(document, each, form));
  const main = form.units.find((each) => numbered.some(({ unit }) => unit === each));
  if (!main) return undefined;
  const units = main === 'number' ? oneSeriesOf(numbered, headings, form) : unitsAmong(numbered, main, lines, headings);
  if (units.length === 0 || isAsideInChecklist(document, headings, units)) return undefined;
  const ends = new Set(units.map(({ heading }) => heading));
  const progress = progressLines(lines, headings, ends);
  if (progress[0]) tally.add('progress', progress[0]);
  const reports = byTask([...boxReports(progress), ...rowReports(lines)]);

  const tellsProgress = (line: Line): boolean => hasBox(line) && !sections[line.line - 1]?.isPremise;
  const unique = uniqueKeys();
  const order = new Order();
  const keyOfNumber = new Map<string, string>();
  const read = units.map((each) => {
    const { heading, at, unit, id, number, words, text } = each;
    const place = lines[heading.index] as Line;
    const under = linesUnder(lines, headings, at, ends);
    const isProse = !place.heading;
    const title = titleFrom(
      isProse ? (text.split(/(?<=\D\.)\s/)[0] as string).replace(/^\S+ \S+[:.] /, '') : words || text,
    );
    const told = reports.get(`${unit} ${number}`) ?? reports.get(title.toLowerCase()) ?? [];
    const boxes = [...under.filter(tellsProgress), ...told.map(({ line }) => line).filter(hasBox)];
    const reported = statusReported(told, title);
    const item: PlanItem = {
      key: unique(title, place),
      place,
      title,
      name: /^US/i.test(id) && unit === 'story' && !/\s/.test(id) ? id : '',
      labels: [],
      body: bodyOf(isProse ? [place, ...under] : under),
      after: [],
      ...standingOfHeading(document, each, { title, under, boxes, reported }, tally),
    };
    item.after = order.add(item);
    if (unit === main) keyOfNumber.set(number, item.key);
    return { item, own: [place, ...under], told };
  });
  const unit = main === 'number' ? String.raw`(?:task|step|change)s?\s+#?` : UNITS[main];
  const statements = new Statements({ lead: LEAD, unit, id: NUMBER }, keyOfNumber, tally);
  for (const { item, own } of read) {
    const { links, isComplete } = statements.in(own);
    item.after = isComplete ? links : [...links, ...item.after];
  }
  statements.countOthers(lines);
  const implied = read.find(({ item }) => item.after.some(({ isGuess }) => isGuess));
  if (implied) tally.add('implied-order', implied.item.place);
  // An unticked box that is about no task may be work of its own, and so must be named as left out.
  const matched = new Set(read.flatMap(({ told }) => told.map(({ line }) => line)));
  const log = progress.filter((line) => matched.has(line) || !hasBox(line) || isTick(line.item?.box ?? ''));
  const used = [...log, ...read.flatMap(({ own }) => own)];
  return { items: read.map(({ item }) => item), identity: 'title', used };
}

export function numberedAmong(headings: Heading[]): Numbered[] {
  return headings.flatMap((heading, at) => {
    if (!/\d/.test(heading.text)) return [];
    const unmarked = heading.markdown.replace(DONE_BEFORE, '$1').replace(DONE_AFTER, (mark) => {
      // Emphasis that began before the mark must still be closed.
      return /^\s[*_]/.test(mark) ? '' : mark.replace(/[^*_]/g, '');
    });
    const text = unmarked === heading.markdown ? heading.text : plain(unmarked);
    const parts = partsOf(text);
    return parts ? { heading, at, text, ...parts } : [];
  });
}

function partsOf(text: string): Pick<Numbered, 'unit' | 'id' | 'number' | 'words'> | undefined {
  const [unit, pattern] = NUMBERED.find(([, each]) => each.test(text)) ?? [];
  const [, id = '', number = '', words = ''] = pattern?.exec(text) ?? [];
  return unit && { unit, id, number, words };
}

function mayBeTask({ sections }: Document, { heading, unit, words }: Numbered, form: HeadingsForm): boolean {
  const around = sections[heading.index] ?? {};
  if (!form.units.includes(unit) && !form.groups?.includes(unit)) return false;
  if (unit === 'task') return true;
  if (around.topic === 'checks' || (unit === 'test' && isAboutChecks(around))) return false;
  if (unit !== 'number') return true;
  // Documents number their chapters too, so a bare number needs more evidence than "Step 2" does.
  const isPlaced = around.topic === 'work' || (!form.needsWork && around.topic === undefined);
  return isPlaced && words !== '' && sectionNamed(words).topic !== 'checks' && !/^validation$/i.test(words);
}

/** A lone "Phase 2" after boxes of work is only one more section of their list. */
function isAsideInChecklist({ lines, sections }: Document, headings: Heading[], units: Numbered[]): boolean {
  const [only] = units;
  if (units.length > 1 || only?.unit !== 'phase') return false;
  const own = new Set(linesUnder(lines, headings, only.at));
  const isWork = (index: number): boolean => (sections[index]?.topic ?? 'work') === 'work';
  return lines.some((line, index) => hasBox(line) && !own.has(line) && isWork(index));
}

/** The outermost numbered headings. There are none if these are chapters, or several lists that may not be work. */
function oneSeriesOf(numbered: Numbered[], headings: Heading[], { needsWork }: HeadingsForm): Numbered[] {
  const depth = numbered.reduce((least, { heading }) => Math.min(least, heading.depth), Infinity);
  const series = numbered.filter(({ heading }) => heading.depth === depth);
  const isChapter = ({ words }: Numbered): boolean => sectionNamed(words).topic === 'background';
  if (needsWork) return series.filter((each) => !isChapter(each) && !/^files to (modify|change)$/i.test(each.words));
  const isOneList = new Set(series.map(({ number }) => number)).size === series.length;
  const between = headings.slice(series[0]?.at, series.at(-1)?.at);
  const areNeighbours = between.every((heading) => heading.depth >= depth);
  return isOneList && areNeighbours && series.length > 1 && !series.some(isChapter) ? series : [];
}

/**
 * The headings that become tasks: those of the main unit, and any other that has check boxes and no such heading below.
 */
function unitsAmong(numbered: Numbered[], main: Unit, lines: Line[], headings: Heading[]): Numbered[] {
  const mains = new Set(numbered.filter(({ unit }) => unit === main).map(({ heading }) => heading));
  let end = -1;
  return numbered.filter(({ heading, at }) => {
    const under = linesUnder(lines, headings, at, mains);
    const isAlone = (): boolean =>
      heading.index > end && under.length === linesUnder(lines, headings, at).length && under.some(hasBox);
    if (!mains.has(heading) && !isAlone()) return false;
    end = heading.index + under.length;
    return true;
  });
}

function standingOfHeading(
  { lines, sections }: Document,
  { heading, words }: Numbered,
  { title, under, boxes, reported }: { title: string; under: Line[]; boxes: Line[]; reported: Mark | undefined },
  tally: Tally,
): Standing {
  const place = lines[heading.index] as Line;
  const { isTicked, unticked, isForPerson, waived } = readBoxes(boxes, under);
  const firstPart = under.findIndex((line) => line.heading);
  const opening = firstPart < 0 ? under : under.slice(0, firstPart);
  if ((isTicked || (reported ?? sections[heading.index]?.mark) === 'done') && isCalledUnfinished(opening))
    return inDoubt(place, title, tally, 'its status says that it is not');
  const isMarked = DONE_BEFORE.test(heading.markdown) || DONE_AFTER.test(heading.markdown);
  const unboxed = isTicked && !isMarked && !statusIn(opening) && bulletAfter(lines, boxes);
  if (unboxed) return inDoubt(unboxed, title, tally, `the item on line ${unboxed.line} has no tick`);
  if (isTicked) {
    for (const { line, mark } of waived) standingOf(mark, line, plain(line.item?.words ?? ''), tally);
    return { state: 'done' };
  }
  const own =
    (isMarked ? 'done' : undefined) ??
    markOf(heading.markdown) ??
    markOf(heading.markdown.replace(/^\D{0,20}\d[\w.]*[\s:.)—–-]+/, '')) ??
    statusIn(opening) ??
    outrightIn(opening) ??
    reported ??
    (isForPerson ? 'person' : undefined) ??
    (/^(future|deferred) (work|enhancements|improvements)$/i.test(words) ? 'optional' : undefined);
  const mark = own ?? sections[heading.index]?.mark;
  if (mark !== 'done' || !unticked) return standingOf(mark, place, title, tally);
  if (!own) return inDoubt(unticked, title, tally);
  countContradiction(unticked, title, tally);
  return { state: 'done' };
}

/** An ExecPlan may tell its milestones as paragraphs. A plan with no other structure may give each step a line in bold. */
function withProseHeadings(lines: Line[], headings: Heading[]): Heading[] {
  const starting = (pattern: RegExp): Heading[] =>
    lines.flatMap(({ text, heading }, index) =>
      !heading && pattern.test(text) && (!lines[index - 1]?.text || lines[index - 1]?.heading)
        ? { index, depth: 7, markdown: text, text: plain(text) }
        : [],
    );
  const units = numberedAmong(headings).map(({ unit }) => unit);
  if (units.includes('task') || units.includes('milestone')) return headings;
  const milestones = starting(/^\**milestone\s+\d/i);
  const mayHaveSteps = milestones.length === 0 && units.length === 0 && !lines.some(hasBox);
  const paragraphs = mayHaveSteps ? starting(/^\*\*(step|task)\s+\d/i) : milestones;
  return [...headings, ...paragraphs].sort((one, other) => one.index - other.index);
}

/** Another table may number other things alike, so a row that has words must have the task's title, and all such rows must agree. */
function statusReported(reports: Report[], title: string): Mark | undefined {
  const marks = reports.flatMap(({ about, words, mark }) => {
    const texts = [partsOf(about)?.words ?? about, ...(words ?? [])].filter(Boolean);
    const fits = texts.length === 0 || texts.some((text) => text.toLowerCase().includes(title.toLowerCase()));
    return words && fits ? [mark] : [];
  });
  return new Set(marks).size === 1 ? marks[0] : undefined;
}

/** By the unit and number that each starts with, or else by its words. "Wrote this plan" is about no task. */
function byTask(reports: Report[]): Map<string, Report[]> {
  const grouped = new Map<string, Report[]>();
  for (const report of reports) {
    const parts = partsOf(report.about);
    const key = parts ? `${parts.unit} ${parts.number}` : report.about.toLowerCase();
    if (!grouped.get(key)?.push(report)) grouped.set(key, [report]);
  }
  return grouped;
}
