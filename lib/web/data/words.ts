import { findTask } from '../../actions/find-task.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { findLogs, withTexts } from '../../reporting/tail/logs.js';
import { tail } from '../../reporting/tail/tail.js';

const LINES = 400;

/** The end of one log of a task, or else what `tail` would print. An exported file must never hold either. */
export async function wordsOf(context: Context, name: string, log: string | undefined): Promise<string> {
  if (log === undefined) return (await tail(context, { task: name, offline: true })).text;
  const snapshot = await readSnapshot(context, { quiet: true });
  const task = findTask(snapshot.board, name);
  const found = findLogs(context, snapshot, task).filter(({ id }) => id === log);
  return (await withTexts(context, snapshot, task, found, () => LINES))[0]?.text ?? '';
}
