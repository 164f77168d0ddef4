import { findTask } from '../../actions/find-task.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { findLogs, withTexts } from '../../reporting/tail/logs.js';

const LINES = 400;

/** The end of one log of a task, or else of its latest. An exported file must never hold either. */
export async function wordsOf(context: Context, name: string, id: string | undefined): Promise<string> {
  const snapshot = await readSnapshot(context, { quiet: true });
  const task = findTask(snapshot.board, name);
  const found = findLogs(context, snapshot, task).filter((log) => id === undefined || log.id === id);
  const [log] = await withTexts(context, snapshot, task, found.slice(-1), () => LINES);
  return log?.command ? `$ ${log.command}\n${log.text}` : (log?.text ?? '');
}
