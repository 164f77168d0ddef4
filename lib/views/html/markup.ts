// Pages as HTML. All text passes through `escapeHtml`, and no address comes from a user.
import type { Block, Blocks, Inline } from '../pages/document.js';
import { printable } from '../text.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Safe as text, and inside double quotes. */
export function escapeHtml(text: string): string {
  return printable(text).replace(/[&<>"]/g, (char) => ENTITIES[char] as string);
}

export function toHtml(blocks: Blocks): string {
  return blocks.map((block) => (block ? blockHtml(block) : '')).join('');
}

function blockHtml(block: Block): string {
  if ('heading' in block) return `<h${block.level}>${inlineHtml(block.heading)}</h${block.level}>`;
  if ('paragraph' in block) return `<p>${inlineHtml(block.paragraph)}</p>`;
  if ('items' in block) return `<ul>${block.items.map((item) => `<li>${inlineHtml(item)}</li>`).join('')}</ul>`;
  if ('quote' in block) return `<blockquote>${multiline(block.quote)}</blockquote>`;
  // The parser drops a first newline, which must not be the text's own.
  if ('verbatim' in block) return `<pre>\n${multiline(block.verbatim)}</pre>`;
  const head = block.columns.map((column) => `<th scope="col">${escapeHtml(column)}</th>`).join('');
  // On a narrow screen each cell shows the name of its column.
  const cell = (content: Inline, index: number): string =>
    `<td data-column="${escapeHtml(block.columns[index] ?? '')}"><span>${inlineHtml(content)}</span></td>`;
  const rows = block.rows.map((cells) => `<tr>${cells.map(cell).join('')}</tr>`);
  return `<table><thead><tr>${head}</tr></thead><tbody>${rows.join('')}</tbody></table>`;
}

export function inlineHtml(content: Inline): string {
  if (!content) return '';
  if (typeof content === 'string') return multiline(content);
  if (Array.isArray(content)) return content.map(inlineHtml).join('');
  if ('code' in content) return `<code>${escapeHtml(content.code)}</code>`;
  if ('link' in content) return `<a href="${escapeHtml(content.link)}">${inlineHtml(content.label)}</a>`;
  if ('strong' in content) return `<strong>${escapeHtml(content.strong)}</strong>`;
  return `<span class="badge ${escapeHtml(content.tone)}">${escapeHtml(content.badge)}</span>`;
}

function multiline(text: string): string {
  return escapeHtml(text.replaceAll('\r\n', '\n'));
}
