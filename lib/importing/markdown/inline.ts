// The words of one line of Markdown, without its markup.
import MarkdownIt from 'markdown-it';

type Token = ReturnType<typeof parser.parseInline>[number];

/** Markup past this is left as it is. No title is so long, and nested markup takes more than linear time. */
const LONGEST = 1000;
const EMPHASIS = /^(em|strong|s)_/;
// Escapes stay tokens of their own, as the backslashes of a path must be told from those that escape.
const parser = new MarkdownIt({ html: true }).disable('text_join');
parser.normalizeLinkText = (text) => text;

/** Without emphasis, backticks and the targets of links. Paths and globs keep every character. */
export function plain(markdown: string): string {
  if (!/[*_`[<\\~]/.test(markdown)) return markdown.trim();
  if (markdown.length > LONGEST) return plain(markdown.slice(0, LONGEST)) + markdown.slice(LONGEST).trimEnd();
  const tokens = (parser.parseInline(markdown, {})[0]?.children ?? []).filter(
    ({ type, content }) => type !== 'text' || content !== '',
  );
  const pieces = tokens.map((token, index) => textOf(token, tokens[index - 1]));
  const written = tokens.map(({ type, markup }, index) => (EMPHASIS.test(type) ? markup : pieces[index]));
  const beside = (index: number): string => (tokens[index]?.type === 'code_inline' ? '' : (pieces[index] ?? ''));
  for (const [start, end] of spansOf(tokens)) {
    if (!isPartOfPath(beside(start - 1), written.slice(start, end + 1).join(''), beside(end + 1))) continue;
    pieces[start] = written[start] as string;
    pieces[end] = written[end] as string;
  }
  return pieces.join('').trim();
}

function textOf({ type, info, markup, content }: Token, before: Token | undefined): string {
  if (type === 'html_inline' && /^<br\b/i.test(content)) return ' ';
  if (type !== 'text_special') return content;
  const isEscape = info === 'escape' && (/[^.\\]$/.test(markup) || /\d$/.test(before?.content ?? ''));
  return isEscape ? content : markup;
}

/** Where each emphasis starts and ends, with outer ones first. */
function spansOf(tokens: Token[]): [start: number, end: number][] {
  const opened: number[] = [];
  const spans = tokens.flatMap(({ type, nesting }, index): [number, number][] => {
    if (!EMPHASIS.test(type)) return [];
    if (nesting < 0) return [[opened.pop() as number, index]];
    opened.push(index);
    return [];
  });
  return spans.sort(([one], [other]) => one - other);
}

/** Markdown sees emphasis in `__init__.py`, and between the stars of `*.log and tmp*`, where a plan's writer meant none. */
function isPartOfPath(before: string, span: string, after: string): boolean {
  const isInsideWord = /[\w/*]$|\S\.$/.test(before.slice(-2)) || /^([\w/]|\.\w)/.test(after);
  return isInsideWord || /^__\w+__$|^\*+[./_-]|[/_-]\*+$/.test(span);
}
