// Pages as HTML. All text passes through `escapeHtml`, and no address comes from a user.
import type { Block, Blocks, Inline } from '../pages/document.js';
import { printable } from '../text.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Safe as text, and inside double quotes. */
export function escapeHtml(text: string): string {
  return printable(text).replace(/[&<>"]/g, (char) => ENTITIES[char] as string);
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Someone's words. Right-to-left text is isolated, or it would reorder the words and numbers around it. */
export function textHtml(text: string): string {
  const html = escapeHtml(text.replaceAll('\r\n', '\n'));
  return RIGHT_TO_LEFT.test(text) ? `<bdi>${html}</bdi>` : html;
}

export function toHtml(blocks: Blocks): string {
  return blocks.map((block) => (block ? blockHtml(block) : '')).join('');
}

function blockHtml(block: Block): string {
  if ('heading' in block) return `<h${block.level}>${inlineHtml(block.heading)}</h${block.level}>`;
  if ('paragraph' in block) return `<p>${inlineHtml(block.paragraph)}</p>`;
  if ('items' in block) return `<ul>${block.items.map((item) => `<li>${inlineHtml(item)}</li>`).join('')}</ul>`;
  if ('quote' in block) return `<blockquote>${textHtml(block.quote)}</blockquote>`;
  // Browsers drop a newline straight after `<pre>`, so one is added to protect the text's own.
  if ('verbatim' in block) return `<pre>\n${escapeHtml(block.verbatim.replaceAll('\r\n', '\n'))}</pre>`;
  const head = block.columns.map((column) => `<th scope="col">${escapeHtml(column)}</th>`).join('');
  // On a narrow screen each cell shows the name of its column.
  const cell = (content: Inline, index: number): string =>
    `<td data-column="${escapeHtml(block.columns[index] ?? '')}"><span>${inlineHtml(content)}</span></td>`;
  const rows = block.rows.map((cells) => `<tr>${cells.map(cell).join('')}</tr>`);
  return `<table><thead><tr>${head}</tr></thead><tbody>${rows.join('')}</tbody></table>`;
}

export function inlineHtml(content: Inline): string {
  if (!content) return '';
  if (typeof content === 'string') return textHtml(content);
  if (Array.isArray(content)) return content.map(inlineHtml).join('');
  if ('code' in content) return `<code>${textHtml(content.code)}</code>`;
  if ('link' in content) return `<a href="${escapeHtml(content.link)}">${inlineHtml(content.label)}</a>`;
  if ('strong' in content) return `<strong>${escapeHtml(content.strong)}</strong>`;
  return `<span class="badge ${escapeHtml(content.tone)}">${escapeHtml(content.badge)}</span>`;
}
