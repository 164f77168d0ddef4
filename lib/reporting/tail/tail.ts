// What a task's agents have said and done, and what its checks have printed.
import { findTask } from '../../actions/find-task.js';
import { invalid } from '../../errors.js';
import type { TailReply } from '../../generated/types.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Context } from '../../ledger/context.js';
import { listLogs } from '../../ledger/logs/read.js';
import { readSnapshot, type Snapshot } from '../../ledger/snapshot.js';
import { freshSnapshot } from '../../ledger/sync/exchange.js';
import { tailText } from '../../views/tail-text.js';
import { type FoundLog, findLogs, latestAttempt, withTexts } from './logs.js';
import { whereaboutsOf } from './whereabouts.js';

export interface TailRequest {
  task: string;
  /** Every attempt, and not only the latest. */
  all?: boolean;
  /** How many of each log's last lines. 0 gives all that is kept. */
  lines?: number;
  /** Do not ask the home remote for what other machines have shared since the last fetch. */
  offline?: boolean;
}

/** A command that has ended needs fewer lines, as its last ones say how. */
const LINES = { agent: 100, failedCommand: 30, passedCommand: 3 };

export async function tail(context: Context, request: TailRequest): Promise<TailReply> {
  const linesOf = lineLimit(request);
  const snapshot = await snapshotFor(context, request);
  const task = findTask(snapshot.board, request.task);
  const found = findLogs(context, snapshot, task);
  const logs = await withTexts(context, snapshot, task, request.all ? found : latestAttempt(found), linesOf);
  return { task: task.name, text: tailText(task.name, logs, whereaboutsOf(context, snapshot.board, task)), logs };
}

export function lineLimit({ lines }: TailRequest): (log: FoundLog) => number {
  if (lines !== undefined && !(Number.isInteger(lines) && lines >= 0))
    throw invalid('invalid-field', 'lines must be a whole number', { data: { field: 'lines' } });
  return ({ agent, isRunning, ending }) => {
    if (lines !== undefined) return lines || Number.POSITIVE_INFINITY;
    if (agent !== null || isRunning) return LINES.agent;
    return ending?.endsWith('status 0') ? LINES.passedCommand : LINES.failedCommand;
  };
}

/** What is running in this clone is the latest, so the home remote is asked only when nothing is. */
export async function snapshotFor(context: Context, { task: name, offline }: TailRequest): Promise<Snapshot> {
  const snapshot = await readSnapshot(context);
  if (offline || !snapshot.home) return snapshot;
  if (listLogs(context.repository, name).some(({ isRunning }) => isRunning)) return snapshot;
  return (
    (await orWarn(context, 'what other machines have shared may be missing', () => freshSnapshot(context))) ?? snapshot
  );
}
