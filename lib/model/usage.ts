// The records of agents' starts, across all tasks.
import type { UsageAnnotation } from '../generated/types.js';
import type { Board } from './board.js';
import type { Entry } from './state.js';

export type UsageEntry = Entry & { subject: string; annotations: { usage: UsageAnnotation } };

/** When the agent ended. That is long before the record's own time if a later run had to write it. */
export function endOf({ startedAt, durationMs }: UsageAnnotation, recordedAt: string): string {
  const isWellFormed = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(startedAt);
  const end = isWellFormed ? new Date(Date.parse(startedAt) + durationMs).toJSON() : null;
  return end && /^\d/.test(end) && end < recordedAt ? end : recordedAt;
}

/** The value under which a record is indexed. Later times sort first. */
export function usageOrder(time: string): string {
  return time.replace(/\d/g, (digit) => String(9 - Number(digit)));
}

/** The records of the agents that ended at or after `since`, latest first. They are read only as far as the caller goes. */
export function* usageSince(board: Board, since = ''): Iterable<UsageEntry> {
  for (const entry of board.entriesByPrefix('usage', '') as Iterable<UsageEntry>) {
    if (endOf(entry.annotations.usage, entry.time) < since) return;
    yield entry;
  }
}
