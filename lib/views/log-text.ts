// The ledger's entries for `log`. A night leaves a renewal every few minutes for each task, which would hide all else.
import type { EntryView } from '../generated/types.js';

/** Keeps only the last of each claim's renewals, and says on it how many there were. */
export function foldRenewals(entries: EntryView[]): EntryView[] {
  const open = new Map<string | null, { index: number; count: number }>();
  const folded: (EntryView | undefined)[] = [...entries];
  for (const [index, entry] of entries.entries()) {
    if (entry.type === 'claim' || entry.type === 'resume') open.delete(entry.task);
    if (entry.type !== 'renew' || entry.setAside || entry.reason) continue;
    const earlier = open.get(entry.task);
    const count = (earlier?.count ?? 0) + 1;
    open.set(entry.task, { index, count });
    if (!earlier) continue;
    folded[earlier.index] = undefined;
    folded[index] = { ...entry, summary: `${count} times, ${entry.summary}` };
  }
  return folded.filter((entry) => entry !== undefined);
}
