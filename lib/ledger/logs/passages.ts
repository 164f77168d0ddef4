// Turns what a program printed into the lines of a log: without the values of secrets, and with nothing that drives a terminal.
import { stripVTControlCharacters } from 'node:util';
import { formatBytes } from '../../limits.js';
import { plural, printable } from '../../views/text.js';

/** `words` is what an agent says or a program prints. `remark` is what git-handoff itself says of it. */
export type PassageKind = 'words' | 'tool' | 'result' | 'failed-result' | 'remark';

export interface Passage {
  kind: PassageKind;
  text: string;
}

interface Layout {
  first: string;
  rest: string;
  width: number;
  /** How many lines are shown from its start, and from its end. Without this, all are. */
  shown?: { head: number; tail: number };
}

const LAYOUTS: Record<PassageKind, Layout> = {
  words: { first: '', rest: '', width: 4000 },
  tool: { first: '→ ', rest: '  ', width: 300, shown: { head: 4, tail: 0 } },
  result: { first: '  │ ', rest: '  │ ', width: 200, shown: { head: 2, tail: 4 } },
  'failed-result': { first: '  ✗ ', rest: '  │ ', width: 200, shown: { head: 2, tail: 8 } },
  remark: { first: '! ', rest: '  ', width: 500, shown: { head: 12, tail: 0 } },
};

/** A line is cut to this before it is masked, and to a far shorter width afterwards. So no cut shows the start of a secret. */
export const LONGEST_LINE = 16 * 1024;
/** Of what arrives between two writes, only the last so many characters are kept. That bounds memory, and the time for masking. */
const BURST_LENGTH = 64 * 1024;

/** The passages that wait to be written. */
export class Backlog {
  private passages: Passage[] = [];
  private length = 0;
  private omitted = 0;

  add({ kind, text }: Passage): void {
    const kept = LAYOUTS[kind].shown ? withBothEnds(text) : withEnd(text);
    if (kind === 'words') this.omitted += text.length - kept.length;
    this.passages.push({ kind, text: kept });
    this.length += kept.length + 1;
    while (this.length > BURST_LENGTH && this.passages.length > 1) {
      const dropped = (this.passages.shift() as Passage).text.length + 1;
      this.length -= dropped;
      this.omitted += dropped;
    }
  }

  /** Empties the backlog. Each line of the result ends in a newline. */
  take(mask: (text: string) => string): string {
    const gap = this.omitted > 0 ? [`… (about ${formatBytes(this.omitted)} left out)`] : [];
    const lines = [...gap, ...this.passages.flatMap((passage) => linesOf(passage, mask))];
    this.passages = [];
    this.length = 0;
    this.omitted = 0;
    return lines.map((line) => `${line}\n`).join('');
  }
}

export function linesOf({ kind, text }: Passage, mask: (text: string) => string): string[] {
  const { first, rest, width, shown } = LAYOUTS[kind];
  const all = mask(stripVTControlCharacters(text)).split('\n').map(lastDrawn);
  const lines = shown ? excerpt(all, shown) : all;
  return lines.map((line, index) => `${index === 0 ? first : rest}${printable(cut(line, width))}`.trimEnd());
}

/** A progress bar draws one line many times. */
function lastDrawn(line: string): string {
  return line.split('\r').findLast((part) => part !== '') ?? '';
}

function excerpt(all: string[], { head, tail }: NonNullable<Layout['shown']>): string[] {
  const lines = all.filter((line) => line.trim() !== '');
  const hidden = lines.length - head - tail;
  if (hidden <= 1) return lines;
  return [...lines.slice(0, head), `… ${plural(hidden, 'more line')}`, ...lines.slice(head + hidden)];
}

function cut(line: string, width: number): string {
  return line.length > width ? `${line.slice(0, width)}…`.toWellFormed() : line;
}

function withEnd(text: string): string {
  return text.length <= BURST_LENGTH ? text : lastLines(text, BURST_LENGTH) || text.slice(0, LONGEST_LINE);
}

function withBothEnds(text: string): string {
  if (text.length <= 2 * LONGEST_LINE) return text;
  const start = text.slice(0, LONGEST_LINE);
  const end = start.lastIndexOf('\n');
  return `${end < 0 ? start : start.slice(0, end)}\n${lastLines(text, LONGEST_LINE)}`;
}

/** The whole lines among the last `length` characters. */
function lastLines(text: string, length: number): string {
  const start = text.indexOf('\n', text.length - length);
  return start < 0 ? '' : text.slice(start + 1);
}
