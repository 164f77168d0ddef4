// A Markdown plan as numbered lines, so that every item and every fault has its place.
import { stripVTControlCharacters } from 'node:util';
import { Lexer, type Token } from 'marked';
import type { Place } from '../unmapped.js';
import type { SourceFile } from './plan.js';

export interface Line extends Place {
  raw: string;
  /** Empty inside a code block, a comment or the front matter, where nothing is part of the plan. */
  text: string;
}

export interface Heading {
  index: number;
  depth: number;
  text: string;
}

export const BOX = /^(\s*)(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(.*)$/;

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
    return marks && words ? { index, depth: marks.length, text: plain(words) } : [];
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

/** Without emphasis, backticks and the targets of links. */
export function plain(markdown: string): string {
  const textOf = (token: Token): string =>
    'tokens' in token && token.tokens
      ? token.tokens.map(textOf).join('')
      : /^<br\b/i.test(token.raw)
        ? ' '
        : 'text' in token
          ? token.text
          : token.raw;
  return (/[*_`[<\\~]/.test(markdown) ? Lexer.lexInline(markdown).map(textOf).join('') : markdown).trim();
}
