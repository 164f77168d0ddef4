// The logs of one task that this clone can show: its own, and those that other clones have shared.
import type { Attachment, TailLog } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { lastLinesOf, listLogs, readLog } from '../../ledger/logs/read.js';
import { type ReportState, readReports } from '../../ledger/reports/reports.js';
import type { Snapshot } from '../../ledger/snapshot.js';
import { ATTACHMENTS_MS, withAttachments } from '../../ledger/sync/attachments.js';
import type { Task } from '../../model/state.js';
import { printable } from '../../views/text.js';

export interface FoundLog extends Omit<TailLog, 'text'> {
  /** For a shared log, where its text is. */
  report?: Attachment['report'];
}

/** Any trusted key can write a report of any size, so only its end is read as text. */
const SHARED_BYTES = 256 * 1024;

/** From the oldest to the newest. */
export function findLogs({ repository }: Context, { board }: Snapshot, task: Task): FoundLog[] {
  const own = listLogs(repository, task.name).map(({ task: _, ...log }): FoundLog => ({ ...log, machine: null }));
  const shared = board.history(task.uid).flatMap((entry): FoundLog[] => {
    const log = entry.annotations?.log;
    if (!log || entry.type !== 'capture' || own.some(({ id }) => id === log.id)) return [];
    const { id, kind, agent, attempt, startedAt, ending } = log;
    const machine = board.key(entry.author.key)?.name ?? entry.author.key;
    const ended = { endedAt: entry.time, ending, isRunning: false };
    return [{ id, kind, agent, attempt, command: null, machine, startedAt, ...ended, report: entry.body.report }];
  });
  return [...own, ...shared].sort((one, other) => Date.parse(one.startedAt) - Date.parse(other.startedAt) || 0);
}

/** The latest worker's log, and all that came after it. With no worker, the latest agent's. */
export function latestAttempt<Log extends Pick<FoundLog, 'kind' | 'agent'>>(logs: Log[]): Log[] {
  const worker = logs.findLastIndex(({ kind }) => kind === 'worker');
  const start = worker >= 0 ? worker : logs.findLastIndex(({ agent }) => agent !== null);
  return logs.slice(Math.max(0, start));
}

/** Each log with as many of its last lines as `linesOf` says. */
export async function withTexts(
  context: Context,
  snapshot: Snapshot,
  task: Task,
  logs: FoundLog[],
  linesOf: (log: FoundLog) => number,
): Promise<TailLog[]> {
  const reports = logs.flatMap(({ report }) => report ?? []);
  const { home } = snapshot;
  let states = reports.length > 0 ? await readReports(context, snapshot, reports) : [];
  if (home && states.some((state) => state.status === 'unavailable' && state.cause === 'not-fetched')) {
    const fetched = await withAttachments(context, snapshot, home.within(context.repository, ATTACHMENTS_MS));
    states = await readReports(context, fetched, reports);
  }
  return logs.map((found) => {
    const { report, ...log } = found;
    const lines = linesOf(found);
    const text = report
      ? sharedText(states[reports.indexOf(report)] as ReportState, lines)
      : readLog(context.repository, task.name, log.id, { lines });
    return { ...log, text };
  });
}

function sharedText(state: ReportState, lines: number): string {
  if (state.status !== 'intact') return printable(`(This log cannot be read here: ${state.why}.)`);
  return lastLinesOf(printable(state.bytes.subarray(-SHARED_BYTES).toString()), lines);
}
