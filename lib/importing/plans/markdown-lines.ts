// A Markdown plan as numbered lines, so that every item and every fault has its place.
import { stripVTControlCharacters } from 'node:util';
import { Lexer, type Token } from 'marked';
import type { Place } from '../unmapped.js';
import type { Plan, SourceFile } from './plan.js';

export interface Line extends Place {
  raw: string;
  /** Empty inside a code block, a comment or the front matter, where nothing is part of the plan. */
  text: string;
}

export interface Heading {
  index: number;
  depth: number;
  markdown: string;
  text: string;
}

export interface MarkdownPlan extends Plan {
  /** The lines that became part of an item, or were counted. */
  used: Line[];
}

/** People also put signs such as `~` or `/` in a box. A letter or digit, as in `[P]` or `[1]`, makes it no box. */
export const BOX = /^(\s*)(?:[-*+]|\d+[.)])\s+\[([xX]|[^\p{L}\p{N}\]]{0,2})\]\*?(?:\s+|(?=\p{L}))(.*)$/u;

export function isTick(mark: string): boolean {
  return /^[x✓✔✅]/i.test(mark);
}

export function linesOf({ path, text }: SourceFile): Line[] {
  // A plan that was saved from a terminal may have colour codes, which would hide its headings.
  const raws = stripVTControlCharacters(text).split('\n');
  const frontMatter = /^---\s*$/.test(raws[0] as string) && /^\w+:/.test(raws[1] ?? '') ? raws.indexOf('---', 1) : -1;
  let closer: RegExp | undefined;
  return raws.map((raw, index) => {
    const wasInside = closer !== undefined || index <= frontMatter;
    const [, fence] = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(raw) ?? [];
    if (closer) closer = closer.test(raw) ? undefined : closer;
    else if (fence) closer = new RegExp(`^\\s*${fence}+\\s*$`);
    else if (/^\s*<!--(?!.*-->)/.test(raw)) closer = /-->/;
    const text =
      wasInside || closer
        ? ''
        : raw
            .replace(/<!--.*?-->/g, '')
            .replace(/[\u00a0\u202f]/g, ' ')
            .trimEnd();
    return { file: path, line: index + 1, raw, text };
  });
}

export function headingsOf(lines: Line[]): Heading[] {
  return lines.flatMap(({ text }, index) => {
    const [, marks, words] = /^ {0,3}(#{1,6})\s+(.*?)(?:\s#+)?$/.exec(text) ?? [];
    return marks && words ? { index, depth: marks.length, markdown: words, text: plain(words) } : [];
  });
}

/** The lines under a heading, up to the next one that is no deeper, or that is among `others`. */
export function linesUnder(lines: Line[], headings: Heading[], at: number, others: Set<Heading>): Line[] {
  const { index, depth } = headings[at] as Heading;
  let next = at + 1;
  while (next < headings.length && (headings[next] as Heading).depth > depth && !others.has(headings[next] as Heading))
    next++;
  return lines.slice(index + 1, headings[next]?.index);
}

export function bodyOf(lines: Line[]): string {
  return lines
    .map(({ raw }) => raw.trimEnd())
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd()
    .replace(/\n\n-{3,}$/, '');
}

/** Without emphasis, backticks and the targets of links. Paths and globs keep every character. */
export function plain(markdown: string): string {
  return (/[*_`[<\\~]/.test(markdown) ? textOf(Lexer.lexInline(markdown)) : markdown).trim();
}

/** `around` is the sign that was kept on both sides of these tokens. */
function textOf(tokens: Token[], around = ''): string {
  const texts = tokens.map((token, index) => {
    const { type, raw } = token;
    const before = tokens[index - 1]?.raw ?? around;
    const after = tokens[index + 1]?.raw ?? around;
    if (type === 'escape') return /[^.\\]$/.test(raw) || /\d$/.test(before) ? raw.slice(1) : raw;
    if (!('tokens' in token && token.tokens)) return /^<br\b/i.test(raw) ? ' ' : 'text' in token ? token.text : raw;
    const isLiteral = ['em', 'strong', 'del'].includes(type) && isPartOfPath(before, raw, after);
    const sign = isLiteral ? raw.slice(0, (raw.length - token.text.length) / 2) : '';
    return sign + textOf(token.tokens, sign) + sign;
  });
  return texts.join('');
}

/** Markdown sees emphasis in `__init__.py`, and between the stars of `*.log and tmp*`, where a plan's writer meant none. */
function isPartOfPath(before: string, span: string, after: string): boolean {
  const isInsideWord = /[\w/*]$|\S\.$/.test(before) || /^([\w/]|\.\w)/.test(after);
  return isInsideWord || /^__\w+__$|^~[^~]|^\*+[./_-]|[/_-]\*+$/.test(span);
}
