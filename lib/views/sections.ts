// Sections of a long text that share a number of bytes, so that no long one pushes the others out.
import { formatBytes } from '../limits.js';
import { lines, plural } from './text.js';

export interface Section {
  /** What comes before the items: a heading, a blank line or nothing. */
  lead: string | null;
  items: string[];
  /** What one item is called, where some are left out. */
  noun: string;
  /** Which end stays when there is no room for all. */
  keep: 'first' | 'last';
}

/** Room for one line that says what is left out. */
const MARK_BYTES = 60;
/** A shorter piece of an item would tell nothing. */
const SHORTEST_PIECE = 120;

export function wholeText(sections: Section[]): string {
  return lines(...sections.filter(({ items }) => items.length > 0).map(({ lead, items }) => lines(lead, ...items)));
}

/**
 * The text within `budget` bytes. Short sections stay whole, and the others share what is left equally. Each gap is marked
 * where it is, and `footer` ends a text that has any. The budget must have room for the footer, and a lead and a mark a section.
 */
export function fitSections(sections: Section[], budget: number, footer: string): string {
  const whole = wholeText(sections);
  if (sizeOf(whole) <= budget) return whole;
  const bySize = sections
    .filter(({ items }) => items.length > 0)
    .map((section) => ({ section, size: sizeOf(wholeText([section])) }))
    .sort((one, other) => one.size - other.size);
  const fitted = new Map<Section, Section>();
  let room = budget - sizeOf(`\n${footer}`);
  for (const [index, { section, size }] of bySize.entries()) {
    const share = Math.floor(room / (bySize.length - index));
    const kept = size <= share ? section : shorten(section, share);
    fitted.set(section, kept);
    room -= sizeOf(wholeText([kept]));
  }
  return lines(wholeText(sections.flatMap((section) => fitted.get(section) ?? [])), `\n${footer}`);
}

function shorten(section: Section, share: number): Section {
  const { lead, items, noun, keep } = section;
  let room = share - sizeOf(lead ?? '') - MARK_BYTES;
  // One huge item must leave room for its neighbours.
  const longest = Math.max(Math.floor(room / Math.min(items.length, 3)), MARK_BYTES + SHORTEST_PIECE);
  const kept: string[] = [];
  for (const item of keep === 'first' ? items : items.toReversed()) {
    const limit = Math.min(longest, room);
    const fits = sizeOf(item) <= limit;
    if (!fits && ((limit < longest && kept.length > 0) || limit < MARK_BYTES + SHORTEST_PIECE)) break;
    const text = fits ? item : startOf(item, limit - MARK_BYTES);
    kept.push(text);
    room -= sizeOf(text);
  }
  const missing = items.length - kept.length;
  if (missing > 0) kept.push(`  (${plural(missing, `${keep === 'first' ? 'more' : 'earlier'} ${noun}`)} left out)`);
  return { ...section, items: keep === 'first' ? kept : kept.toReversed() };
}

function startOf(text: string, bytes: number): string {
  const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return `${text.slice(0, read).trimEnd()}…\n  (${formatBytes(Buffer.byteLength(text) - written)} more left out)`;
}

/** A text's size in bytes, with the newline that follows it. */
function sizeOf(text: string): number {
  return Buffer.byteLength(text) + 1;
}
