// Enough reading of source code to find blocks and statements in any language, without a parser for each.
import type { Language } from './languages.js';

export interface Span {
  start: number;
  end: number;
}

export function contains({ start, end }: Span, position: number): boolean {
  return start <= position && position < end;
}

export class Source {
  readonly text: string;
  readonly language: Language;
  /** The text with comments blanked and the insides of strings filled. Positions are the same in both. */
  readonly code: string;
  /** For each opening bracket, the position after its closing one. */
  private readonly closers = new Map<number, number>();

  constructor(text: string, language: Language) {
    this.text = text;
    this.language = language;
    const lexeme = new RegExp(`(?<comment>${language.comments.source})|${language.strings.source}`, 'gm');
    const masked = text.replace(lexeme, (found: string, comment?: string) =>
      comment === undefined ? `"${'_'.repeat(found.length - 2)}"` : found.replace(/[^\n]/g, ' '),
    );
    const open: number[] = [];
    this.code = masked.replace(/[()[\]{}\n\r\t]/g, (char: string, position: number) => {
      if ('([{'.includes(char)) open.push(position);
      else if (')]}'.includes(char)) this.closers.set(open.pop() ?? -1, position + 1);
      // Where indentation makes blocks, a line goes on while a bracket is open.
      else if (char !== '\n' || (language.layout === 'indentation' && open.length > 0)) return ' ';
      return char;
    });
  }

  find(pattern: RegExp | undefined): Span[] {
    if (!pattern) return [];
    return [...this.code.matchAll(pattern)].map((match) => ({
      start: match.index,
      end: match.index + match[0].length,
    }));
  }

  /** The end of the statement, function or class that starts here, with its attributes or decorators. */
  endOfItem(start: number): number {
    const { code, language } = this;
    if (language.layout === 'indentation') {
      const header = /(?: *@.*\n\s*)*.*/y;
      header.lastIndex = start;
      header.test(code);
      return this.endOfIndented(header.lastIndex, this.indentAt(start) + 1);
    }
    for (let at = start; at < code.length; at = this.after(at)) {
      const char = code[at] as string;
      if (char === '{') return this.after(at);
      if (';)]}'.includes(char)) return char === ';' ? at + 1 : at;
      if (char === '\n' && language.layout === 'lines' && !/^\s*[.{]/.test(code.slice(at, at + 200))) return at;
    }
    return code.length;
  }

  /** The end of the innermost block around this position. */
  endOfBlock(start: number): number {
    if (this.language.layout === 'indentation') return this.endOfIndented(start, this.indentAt(start));
    let at = start;
    while (at < this.code.length && !')]}'.includes(this.code[at] as string)) at = this.after(at);
    return at;
  }

  /** How many elements the list has that opens here. */
  elementsAt(open: number): number {
    const end = this.after(open) - 1;
    let outline = '';
    for (let at = open + 1; at < end; at = this.after(at)) outline += this.code[at];
    return outline.split(',').filter((element) => element.trim() !== '').length;
  }

  /**
   * The words and signs of a span, less what a formatter may change: spacing, comments, the kind of quote, and the commas
   * and semicolons that are optional.
   */
  tokens({ start, end }: Span = { start: 0, end: this.code.length }): string[] {
    const { layout } = this.language;
    const tokens: string[] = [];
    const indents: number[] = [];
    for (const match of this.code.slice(start, end).matchAll(/"_*"|[\w$]+|\n *(?=\S)|(?!,\s*[)\]}])\S/g)) {
      const [token] = match;
      const at = start + match.index;
      if (token.startsWith('"')) tokens.push(`"${this.text.slice(at + 1, at + token.length - 1)}"`);
      else if (!token.startsWith('\n')) tokens.push(token);
      else if (layout === 'indentation') {
        while ((indents.at(-1) ?? 0) >= token.length) indents.pop();
        tokens.push(`\n${indents.push(token.length)}`);
      }
    }
    return layout === 'lines' ? tokens.filter((token) => token !== ';') : tokens;
  }

  /** The position after this character, or after the whole group if it opens one. */
  private after(position: number): number {
    return this.closers.get(position) ?? position + 1;
  }

  indentAt(position: number): number {
    const line = this.code.slice(this.code.lastIndexOf('\n', position) + 1, position + 1);
    return line.length - line.trimStart().length;
  }

  /** Where the first later line begins that is indented by less than `indent`. */
  private endOfIndented(start: number, indent: number): number {
    if (indent === 0) return this.code.length;
    const shallower = new RegExp(`\\n {0,${indent - 1}}\\S`, 'g');
    shallower.lastIndex = start;
    return shallower.exec(this.code)?.index ?? this.code.length;
  }
}
