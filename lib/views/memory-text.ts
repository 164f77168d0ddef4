import type { MemoryListReply } from '../generated/types.js';
import { formatBytes } from '../limits.js';
import { table } from './table.js';
import { relativeTime } from './text.js';

export function memoryTable({ agent, entries }: MemoryListReply, now: Date): string {
  if (entries.length === 0) return `The memory of '${agent}' is empty.`;
  return table(entries.map(({ name, bytes, updatedAt }) => [name, formatBytes(bytes), relativeTime(updatedAt, now)]));
}
