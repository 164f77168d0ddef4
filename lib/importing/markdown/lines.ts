// A Markdown file as numbered lines. The parser's tokens say which of them are headings, list items, tables and code.
import { stripVTControlCharacters } from 'node:util';
import MarkdownIt from 'markdown-it';
import { faultIn, type SourceFile } from '../plans/plan.js';
import type { Place } from '../unmapped.js';
import { plain } from './inline.js';

export interface Line extends Place {
  raw: string;
  /** Empty inside a code block, a comment or the front matter, where nothing is part of the plan. */
  text: string;
  heading?: Heading;
  /** The list item that starts here. */
  item?: ListItem;
  startsTable?: boolean;
  /** Indented so far that Markdown takes it for code, which its writer may not have meant. */
  isIndentedCode?: boolean;
}

export interface Heading {
  index: number;
  depth: number;
  markdown: string;
  text: string;
}

export interface ListItem {
  index: number;
  /** The index after its last line. */
  end: number;
  parent?: ListItem;
  isNumbered: boolean;
  /** Its first line, after the bullet and the box. */
  words: string;
  /** The sign in its check box, if it has one. */
  box?: string;
  /** Kiro puts a star after the box of an optional task. */
  isStarred: boolean;
}

type Token = ReturnType<InstanceType<typeof MarkdownIt>['parse']>[number];

/** People also put signs such as `~` or `/` in a box. A letter or digit, as in `[P]` or `[1]`, makes it no box. */
const BOX = /^\[( ?[xX] ?|[^\p{L}\p{N}\]]{0,2})\](\\?\*(?=\s))?(?:\s+|(?=\p{L}))/u;
const LONGEST_LINE = 10_000;
const MOST_LINES = 500_000;
const MOST_TOKENS = 1_500_000;
/** A level of a list takes two of these. */
const DEEPEST = 60;
const SPLIT = 'split the plan into several files';

export function linesOf({ path, text }: SourceFile): Line[] {
  // A plan that was saved from a terminal may have colour codes, which would hide its headings.
  const raws = stripVTControlCharacters(text).split(/\r\n?|\n/, MOST_LINES + 1);
  if (raws.length > MOST_LINES)
    throw faultIn({ file: path, line: raws.length }, 'too-large', `a plan may have ${MOST_LINES} lines`, SPLIT);
  const start = frontMatterLength(raws);
  const lines = raws.map((raw, index): Line => {
    const source = index < start ? '' : raw.slice(0, LONGEST_LINE).replace(/[\u00a0\u202f]/g, ' ');
    return { file: path, line: index + 1, raw, text: source.trimEnd() };
  });
  const tokens = tokensOf(lines);
  for (const line of lines) line.text = withoutComments(line.text).replace(/(?<=\S)\s{40,}/g, ' ');
  markBlocks(lines, tokens);
  for (const line of lines.filter(({ raw }) => raw.length > LONGEST_LINE)) {
    if (line.heading || line.item || line.text.includes('|'))
      throw faultIn(line, 'too-large', `a heading, item or row may have ${LONGEST_LINE} characters`);
    line.text = '';
  }
  return lines;
}

/** The number of lines, with both rules. */
export function frontMatterLength(raws: string[]): number {
  if (raws[0]?.trim() !== '---' || !/^[\w-]+:/.test(raws.slice(1, 9).find((raw) => /^[^#\s]/.test(raw)) ?? ''))
    return 0;
  return raws.findIndex((raw, index) => index > 0 && raw.trimEnd() === '---') + 1;
}

function tokensOf(lines: Line[]): Token[] {
  const parser = new MarkdownIt({ html: true }).disable('reference');
  parser.core.ruler.enableOnly(['normalize', 'block']);
  // Past its own limit on nesting, the parser would drop text without a word.
  parser.block.ruler.before('table', 'limits', ({ level, tokens }, index) => {
    if (level > DEEPEST) throw faultIn(lines[index] as Line, 'too-large', 'lists or quotes are nested too deeply');
    if (tokens.length > MOST_TOKENS) throw faultIn(lines[index] as Line, 'too-large', 'the plan is too long', SPLIT);
    return false;
  });
  const margin = lines.reduce((least, { text }) => (text ? Math.min(least, text.search(/\S/)) : least), Infinity);
  // A tag such as <details> would start a block of HTML and hide the list under it. Only comments may hide text.
  const sources = lines.map(({ text }) => text.slice(margin).replace(/^(\s*)<(?!!--)/, '$1_'));
  return parser.parse(withoutInnerFences(sources).join('\n'), {});
}

/** Agents quote Markdown with fences of the same length inside it, where the first to close would end the quotation. */
function withoutInnerFences(sources: string[]): string[] {
  let depth = 0;
  return sources.map((source) => {
    const language = /^\s*```(\w*)$/.exec(source)?.[1];
    if (language === undefined) return source;
    if (depth === 0) {
      depth = /^(markdown|md)$/i.test(language) ? 1 : 0;
      return source;
    }
    depth += language ? 1 : -1;
    return depth === 0 ? source : source.replaceAll('`', '_');
  });
}

function markBlocks(lines: Line[], tokens: Token[]): void {
  const open: ListItem[] = [];
  let outermost: ListItem | undefined;
  let quotes = 0;
  for (const [at, token] of tokens.entries()) {
    const { type, map, nesting } = token;
    const [index = 0, end = 0] = map ?? [];
    const line = lines[index] as Line;
    if (type.startsWith('blockquote')) quotes += nesting;
    if (type === 'fence' || type === 'code_block' || (type === 'html_block' && /^\s*<!--/.test(token.content)))
      hide(lines, token);
    if (quotes > 0) continue;
    if (type === 'table_open') line.startsTable = true;
    if (type === 'heading_open' && !line.item) line.heading = headingOf(token, tokens[at + 1] as Token);
    if (type === 'list_item_close') open.pop();
    if (type !== 'list_item_open') continue;
    const item = listItemOf(line, index, end);
    item.parent = open.at(-1) ?? adoptedBy(outermost, item, lines);
    if (!item.parent) outermost = item;
    open.push(item);
    line.item ??= item;
  }
}

function hide(lines: Line[], { type, map, markup, content }: Token): void {
  const [index = 0, end = 0] = map ?? [];
  const hidden = lines.slice(index, end);
  const last = hidden.findLast(({ raw }) => raw.trim())?.raw.trim() ?? '';
  const isClosed = type === 'code_block' || (type === 'fence' ? last.endsWith(markup) : last.includes('-->'));
  if (!isClosed && end >= lines.length - 1 && /^(#{2,6} |[-*+] \[.\])/m.test(content))
    throw faultIn(
      lines[index] as Line,
      'malformed-plan',
      'this code block or comment is never closed, and hides the rest of the plan',
    );
  for (const line of hidden) {
    line.text = '';
    if (type === 'code_block') line.isIndentedCode = true;
  }
}

function headingOf({ tag, markup, map }: Token, { content }: Token): Heading | undefined {
  const markdown = withoutComments(content).replace(/\s{40,}/g, ' ');
  // A rule right under a sentence makes it a heading in Markdown, but was meant as a rule.
  const isSentence = markup === '-' && (markdown.length > 80 || /\n|[.:]$|:\*\*|\*\*:/.test(markdown));
  if (isSentence || !markdown) return undefined;
  return { index: map?.[0] ?? 0, depth: Number(tag[1]), markdown, text: plain(markdown.replaceAll('\n', ' ')) };
}

function listItemOf({ text }: Line, index: number, end: number): ListItem {
  const rest = text.trimStart().replace(/^\S+\s*/, '');
  const [whole = '', box, star] = BOX.exec(rest) ?? [];
  return {
    index,
    end,
    isNumbered: /^\s*\d/.test(text),
    words: rest.slice(whole.length),
    box: box?.trim(),
    isStarred: star !== undefined,
  };
}

/** People indent by less than Markdown wants, such as by two under `1.`, and still mean a part of that item. */
function adoptedBy(above: ListItem | undefined, item: ListItem, lines: Line[]): ListItem | undefined {
  const indentOf = ({ index }: ListItem): number => (lines[index] as Line).raw.search(/\S/);
  if (!above || indentOf(item) <= indentOf(above)) return undefined;
  for (let index = above.end; index < item.index; index++) if (lines[index]?.raw.trim()) return undefined;
  above.end = item.end;
  return above;
}

function withoutComments(text: string): string {
  return text.includes('-->') ? text.replace(/<!--.*?-->/g, '').trimEnd() : text;
}

export function isTick(sign: string): boolean {
  return /^[x✓✔✅☑]/i.test(sign);
}

export function hasBox({ item }: Line): boolean {
  return item?.box !== undefined;
}

export function headingsOf(lines: Line[]): Heading[] {
  return lines.flatMap(({ heading }) => heading ?? []);
}

export function listItemsOf(lines: Line[]): ListItem[] {
  return lines.flatMap(({ item }) => item ?? []);
}

/** The items that hold this one, nearest first. */
export function itemsAbove(item: ListItem): ListItem[] {
  return item.parent ? [item.parent, ...itemsAbove(item.parent)] : [];
}

/** The words of a line such as "**Out of scope**", "Steps:" or a `<summary>`, which heads a list without being a heading. */
export function labelOf({ text, item, heading }: Line): string | undefined {
  const isLabel = !item && !heading && text.length < 80 && /^\s*(\*\*[^*]+\*\*|__[^_]+__|.+:[*_]*)$/.test(text);
  if (isLabel) return text.trim();
  return item || heading ? undefined : /^(?:<details[^>]*>)?\s*<summary>(?:<\w+>)?([^<]{1,80})/.exec(text)?.[1];
}

/** The lines under a heading, up to the next one that is no deeper, or that is among `others`. */
export function linesUnder(lines: Line[], headings: Heading[], at: number, others?: Set<Heading>): Line[] {
  const { index, depth } = headings[at] as Heading;
  const isInside = (heading: Heading | undefined): boolean =>
    heading !== undefined && heading.depth > depth && !others?.has(heading);
  let next = at + 1;
  while (isInside(headings[next])) next++;
  return lines.slice(index + 1, headings[next]?.index);
}

/** The lines of a list item after its first, less the items among `others`, and a label that heads the next list. */
export function linesInside(lines: Line[], item: ListItem, others?: Set<ListItem>): Line[] {
  const inside: Line[] = [];
  for (let index = item.index + 1; index < item.end; index++) {
    const line = lines[index] as Line;
    if (/^\S/.test(line.text) && labelOf(line)) break;
    if (line.item && others?.has(line.item)) index = line.item.end - 1;
    else inside.push(line);
  }
  return inside;
}

/** The lines among an item's details into which its first line was wrapped. */
export function wrappedIn(details: Line[]): Line[] {
  const end = details.findIndex(({ text, item }) => !text || item);
  return end < 0 ? details : details.slice(0, end);
}

/** An item's first line and those that it was wrapped into, as one. It is cut short, to bound the search for a mark. */
export function unwrapped(first: string, details: Line[]): string {
  return [first, ...wrappedIn(details).map(({ text }) => text.trim())].join(' ').slice(0, 2000);
}

export function bodyOf(lines: Line[]): string {
  return lines
    .map(({ raw }) => raw.trimEnd())
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd()
    .replace(/\n\n-{3,}$/, '');
}
