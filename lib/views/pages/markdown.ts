// Hosts find mentions, issue numbers and addresses after they render Markdown, so a backslash does not stop them. Code
// is the one thing that they all leave alone, and so any word that could mean something is set as code.
import { oneLine, printable } from '../text.js';
import type { Block, Blocks, Inline } from './document.js';

const MARKUP = /[\\`*_~[\]<>{}#@$^]|&\S|:\/\/|www\.|:\S+:|[!%]\w|\b[A-Z][A-Z\d]+-\d|\b[gG][hH]-\d/;
/** What would start a list, a rule, an underlined heading or one of GitLab's quick actions. */
const LINE_START = /^\d+(?=[.)](?: |$))|^(?=[-+=/:])/;

export function toMarkdown(blocks: Blocks): string {
  const shown = blocks.filter((block): block is Block => Boolean(block));
  return `${shown.map(blockText).join('\n\n')}\n`;
}

function blockText(block: Block): string {
  if ('heading' in block) return `${'#'.repeat(block.level)} ${inline(block.heading)}`;
  if ('paragraph' in block) return line(block.paragraph);
  if ('items' in block) return block.items.map((item) => `- ${line(item)}`).join('\n');
  if ('quote' in block) return quote(block.quote);
  if ('verbatim' in block) {
    const fence = backticksAround(block.verbatim, 3);
    return `${fence}${block.language}\n${printable(block.verbatim)}\n${fence}`;
  }
  const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const rows = [block.columns, block.columns.map(() => '---'), ...block.rows.map((cells) => cells.map(inline))];
  return rows.map(row).join('\n');
}

function quote(text: string): string {
  const indented = (each: string): string => line(each.replace(/^[ \t]+/, (indent) => '\u00a0'.repeat(indent.length)));
  const lines = text
    .trimEnd()
    .split(/\r?\n/)
    .map((each) => indented(each.trimEnd()));
  // Two spaces keep a line break.
  return lines.map((each, index) => (each ? `> ${each}${lines[index + 1] ? '  ' : ''}` : '>')).join('\n');
}

function line(content: Inline): string {
  return inline(content).replace(/^ +/, '').replace(LINE_START, '$&\\');
}

function inline(content: Inline): string {
  if (!content) return '';
  if (typeof content === 'string') return words(content);
  if (Array.isArray(content)) return content.map(inline).join('');
  if ('code' in content) return code(oneLine(content.code));
  if ('link' in content) return `[${inline(content.label)}](${content.link})`;
  return `**${words(content.strong)}**`;
}

function words(text: string): string {
  return printable(text.replace(/[ \t\r\n]+/g, ' ')).replace(/[^ ]+/g, (word) =>
    MARKUP.test(word) ? code(word) : word.replaceAll('|', '&vert;'),
  );
}

/** Renderers disagree about a pipe inside code inside a table, so pipes stay outside. */
function code(text: string): string {
  const span = (piece: string): string => {
    const ticks = backticksAround(piece, 1);
    const pad = ticks.length > 1 ? ' ' : '';
    return piece && `${ticks}${pad}${piece}${pad}${ticks}`;
  };
  return text.split('|').map(span).join('&vert;');
}

/** A run of backticks that is longer than any in the text, and so can fence it. */
export function backticksAround(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}
