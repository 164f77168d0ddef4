import { invalid } from '../errors.js';
import { plural } from './text.js';

/** One whole piece of a brief. */
export interface BriefItem {
  /** Items with the same heading are shown together. Null for none. */
  heading: string | null;
  text: string;
  /** When space is short, lower ranks are kept first. Rank 0 is never left out. */
  rank: number;
  /** The task, a person's word or a reviewer's point. The default budget gives way to it, and a caller's own keeps its start. */
  isWhole?: boolean;
  /** Tells it from an item with the same text, where what an agent has been told is remembered. */
  key?: string;
}

/** Lays items out in order within `budget` bytes. Whole items are left out, and a last line counts them. */
export function fitBudget(items: BriefItem[], budget: number, whereTheRestIs: string): string {
  const whole = layOut(items);
  // One byte is left for the newline that printing adds.
  if (Buffer.byteLength(whole) < budget) return whole;
  const footer = (count: number): string => `\n\n${plural(count, 'item')} left out: ${whereTheRestIs}`;
  const kept = new Set(items.filter(({ rank }) => rank === 0));
  let size = Buffer.byteLength(`${layOut([...kept])}${footer(items.length)}\n`);
  if (size > budget) throw tooSmall(size);
  const headings = new Set([...kept].map(({ heading }) => heading));
  for (const item of items.filter(({ rank }) => rank > 0).sort((one, other) => one.rank - other.rank)) {
    const cost = Buffer.byteLength(`${headings.has(item.heading) ? '' : `\n\n${item.heading ?? ''}`}\n${item.text}`);
    if (size + cost > budget) continue;
    size += cost;
    kept.add(item);
    headings.add(item.heading);
  }
  return `${layOut(items.filter((item) => kept.has(item)))}${footer(items.length - kept.size)}`;
}

/** Keeps all that must arrive whole, and as much of the rest as `budget` allows, which is at least a third of it. */
export function fitAroundWhole(items: BriefItem[], budget: number, whereTheRestIs: string): string {
  const ranked = items.map((item) => (item.isWhole ? { ...item, rank: 0 } : item));
  const needed = Buffer.byteLength(layOut(ranked.filter(({ rank }) => rank === 0)));
  return fitBudget(ranked, Math.max(budget, needed + Math.floor(budget / 3)), whereTheRestIs);
}

/** The start of a text, within `bytes`. A cut is marked. */
export function startOf(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return `${text.slice(0, read).trimEnd()}…`;
}

export function layOut(items: BriefItem[]): string {
  const groups = new Map<string | null, string[]>();
  for (const { heading, text } of items) if (!groups.get(heading)?.push(text)) groups.set(heading, [text]);
  return [...groups].map(([heading, texts]) => [...(heading ? [heading] : []), ...texts].join('\n')).join('\n\n');
}

/** Enough for the first and last lines of any claim's brief. */
export const SMALLEST_CLAIM_BUDGET = 600;

/** A budget that is too small must be refused before the claim, not after it. */
export function assertBudget(budget: number | undefined): void {
  if (budget !== undefined && budget < SMALLEST_CLAIM_BUDGET) throw tooSmall(SMALLEST_CLAIM_BUDGET);
}

function tooSmall(minimum: number): Error {
  return invalid('budget-too-small', `the budget must be at least ${minimum} bytes for this brief`, {
    data: { minimum },
  });
}
