import { invalid } from './errors.js';

const KiB = 1024;
const MiB = 1024 * KiB;

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Limits apply when input is admitted, never when the ledger is replayed, so they can change without a new format. */
export const LIMITS = {
  title: KiB,
  text: 256 * KiB,
  commandLine: 64 * KiB,
  context: 64 * KiB,
  contextString: 4 * KiB,
  listItems: 200,
  /** The parts that agents under `run` may split one task into, and how many levels deep. */
  parts: 20,
  partDepth: 3,
  /** A goal in the user's words, and the JSON in which a planner or a validator replies. */
  goal: 200 * KiB,
  agentJson: 256 * KiB,
  changedPaths: 1000,
  report: 64 * MiB,
  sharedReport: 8 * MiB,
  jsonDepth: 32,
  jsonValues: 100_000,
  importedFile: 256 * MiB,
  importedPlan: 64 * MiB,
  importedLines: 50_000,
  importedLine: 16 * MiB,
  relayExport: 64 * MiB,
  hookEvent: 16 * MiB,
  policy: 64 * KiB,
  diff: 16 * MiB,
  keyFile: 64 * KiB,
  brief: 6000,
  /** Bytes of text that `show` prints, unless it is asked for all. */
  shownTask: 20_000,
  claimMs: 7 * DAY,
  checkpoint: 8 * MiB,
  token: 4 * KiB,
  requestMs: 10_000,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < KiB) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  const [size, unit] = bytes < MiB ? [bytes / KiB, 'KiB'] : [bytes / MiB, 'MiB'];
  return `${Number(size.toFixed(1))} ${unit}`;
}

export function assertBytesWithin(field: string, size: string | number, limit: number): void {
  if ((typeof size === 'string' ? Buffer.byteLength(size) : size) <= limit) return;
  throw invalid('too-large', `${field} is over the limit of ${formatBytes(limit)}`, { data: { field, limit } });
}

export function assertItemsWithin(field: string, count: number, limit: number = LIMITS.listItems): void {
  if (count <= limit) return;
  throw invalid('too-large', `${field} is over the limit of ${limit} items`, { data: { field, limit } });
}
