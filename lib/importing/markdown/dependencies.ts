// What a checklist or a plan of headings says of its order in words, such as "depends on T001 through T004".
import { LIMITS } from '../../limits.js';
import { faultIn, type Link } from '../plans/plan.js';
import type { Tally } from '../unmapped.js';
import { plain } from './inline.js';
import { hasBox, type Line } from './lines.js';

/** How one form of plan speaks of its items. */
export interface Wording {
  /** What leads up to a list of items. */
  lead: RegExp;
  /** A pattern for the word before a number, such as "Task". */
  unit: string;
  /** A pattern for an item's number or id. */
  id: string;
}

export interface Stated {
  links: Link[];
  /** Something was stated, and all of it was understood. */
  isComplete: boolean;
}

const RANGE = String.raw`\s*(?:[-–—…]|\.{2,3}|\b(?:to|through|thru)\b)\s*`;
const AND = String.raw`(?:\s*(?:[,;&+/]|\band\b))+\s*`;
/** In lines. No task may wait for more others than this. */
const LONGEST_LIST = LIMITS.listItems;
const NONE = /^(?:(?:none|nothing|n\/a|no dependencies)\b|[-–—]$)/i;

export class Statements {
  private readonly seen = new Set<Line>();
  private readonly lead: RegExp;
  private readonly mention: RegExp;
  private readonly list: RegExp;
  private readonly span: RegExp;
  private readonly keys: string[];
  private readonly indexes: Map<string, number>;
  private readonly tally: Tally;

  /** `keyOfId` is in the order of the plan, which is what a range runs over. */
  constructor({ lead, unit, id }: Wording, keyOfId: Map<string, string>, tally: Tally) {
    const one = `(?:${unit})?(${id})\\b`;
    this.lead = new RegExp(lead, 'gi');
    this.mention = new RegExp(`\\b${unit}${id}\\b`, 'i');
    // A number without its unit counts only in a list, or alone: the 2 of "OAuth 2" or of "2 servers" is no item.
    const first = `(?:\\b${unit}|^#?(?=${id}(?:${RANGE}|${AND}|\\W*$)))${id}\\b`;
    this.list = new RegExp(`${first}(?:(?:${RANGE}|${AND}|\\s+)#?${one})*`, 'gi');
    this.span = new RegExp(`${one}(?:${RANGE}#?${one})?`, 'gi');
    this.keys = [...keyOfId.values()];
    this.indexes = new Map([...keyOfId.keys()].map((each, index) => [comparable(each), index]));
    this.tally = tally;
  }

  /** Reads the lines of one item. */
  in(lines: Line[]): Stated {
    const clauses = lines.flatMap((_, index) => this.clausesAt(lines, index));
    const read = clauses.map(([line, text]) => this.read(line, text));
    return {
      links: read.flatMap(({ links }) => links),
      isComplete: read.length > 0 && read.every(({ isComplete }) => isComplete),
    };
  }

  /** Counts the dependencies that stand elsewhere, or in the middle of prose. */
  countOthers(lines: Line[]): void {
    for (const line of lines) {
      const [, rest = ''] = /\b(?:depends? on|blocked by|blocks)\b(.*)/i.exec(line.text) ?? [];
      if (!this.seen.has(line) && this.mention.test(rest)) this.countUnread(line);
    }
  }

  /** What follows each lead on a line. A list may run on to the next line, or be bullets under it. */
  private clausesAt(lines: Line[], index: number): [Line, string][] {
    const line = lines[index] as Line;
    const parts = line.text.replace(/[*_`]/g, '').split(this.lead).slice(1);
    if (parts.length === 0) return [];
    this.seen.add(line);
    let last = (parts.pop() as string).trim();
    const clauses = parts.map((part): [Line, string] => [line, part.trim()]);
    const bullets = last ? [] : bulletsUnder(lines, index);
    if (bullets.length > 0) return [...clauses, ...bullets.map((each): [Line, string] => [each, wordsOf(each)])];
    for (const next of lines.slice(index + 1, index + 1 + LONGEST_LIST)) {
      if (!/(^|,|\b(and|through))$/.test(last) || !next.text || next.item) break;
      last = `${last} ${wordsOf(next)}`.trim();
    }
    return [...clauses, [line, last]];
  }

  private read(line: Line, clause: string): Stated {
    const text = plain(clause)
      .replace(/\([^)]*\)/g, (aside) => (this.mention.test(aside) ? aside : ''))
      .trim();
    const lists = [...text.matchAll(this.list)];
    // After other words, as in "parallel with Task 3", an item need not be one that is waited for.
    const clear = lists.filter(({ index }) => /(^(tasks?|both)?|,|\band)\s*$/i.test(text.slice(0, index)));
    const isComplete = clear.length === lists.length && (clear.length > 0 || NONE.test(text));
    if (!isComplete) this.countUnread(line);
    const spans = clear.flatMap(([list]) => [...list.matchAll(this.span)]);
    const keys = spans.flatMap(([span, from = '', to = from]) => {
      const first = this.indexOf(from, line);
      const last = this.indexOf(to, line);
      if (first > last) throw faultIn(line, 'unreadable-dependency', `the range '${span}' runs backwards`);
      return this.keys.slice(first, last + 1);
    });
    return { links: keys.map((key) => ({ key })), isComplete };
  }

  private indexOf(id: string, line: Line): number {
    const index = this.indexes.get(comparable(id));
    if (index === undefined) throw faultIn(line, 'unreadable-dependency', `'${id}' names no item of the plan`);
    return index;
  }

  private countUnread(line: Line): void {
    this.tally.add('unread-dependency', line, `line ${line.line}: ${wordsOf(line)}`);
  }
}

function bulletsUnder(lines: Line[], index: number): Line[] {
  const depthOf = ({ text, item }: Line): number => (item ? text.search(/\S/) : -1);
  const depth = depthOf(lines[index] as Line);
  const bullets: Line[] = [];
  for (const line of lines.slice(index + 1, index + 1 + 2 * LONGEST_LIST)) {
    if (depthOf(line) > depth && !hasBox(line)) bullets.push(line);
    else if (line.text && (bullets.length === 0 || depthOf(line) >= 0 || /^\S/.test(line.text))) break;
  }
  return bullets;
}

function wordsOf({ text, item }: Line): string {
  return plain(item?.words ?? text);
}

function comparable(id: string): string {
  return id.toLowerCase().replace(/^0+(?=\d)/, '');
}
