// `run --share-logs`: the end of an agent's log becomes a report, so the check for secrets and the store's privacy mode
// decide whether it leaves this machine, and `redact` can withdraw it. No envelope quotes it.
import type { Fingerprint } from '../generated/types.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { listLogs, readLog } from '../ledger/logs/read.js';
import { storeReport } from '../ledger/reports/reports.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import { annotate } from '../model/annotation.js';
import type { Task } from '../model/state.js';
import type { Run } from './job.js';

const SHARED = { lines: 200, length: 32 * 1024 };
/** A log is no evidence about any files, so nothing can be finished on it. */
const NO_FILES: Fingerprint = { head: null, branch: null, content: null, dirty: true };
const WHY_WITHHELD = { secret: 'it looks as if it holds a secret', policy: 'this store keeps all reports private' };

export async function shareLog(
  { context, tell }: Pick<Run, 'context' | 'tell'>,
  task: Task,
  id: string,
): Promise<void> {
  const found = listLogs(context.repository, task.name).find((log) => log.id === id);
  const text = endOf(readLog(context.repository, task.name, id, { lines: SHARED.lines }));
  if (!found?.agent || text === '') return;
  const { kind, agent, attempt, startedAt } = found;
  const log = { id, kind, agent, attempt, startedAt, ending: found.ending ?? '' };
  await orWarn(context, `the log of ${agent} for '${task.name}' is not shared`, async () => {
    // The usual warnings tell a person how to run `capture` again.
    const quiet: Context = { ...context, warn: () => {} };
    const report = await storeReport(quiet, await readSnapshot(context, { quiet: true }), Buffer.from(`${text}\n`), {});
    const body = { kind: 'file' as const, name: `the log of ${agent}`, after: NO_FILES, report };
    await transact(context, {
      verb: 'run',
      request: {},
      decide: () => [{ type: 'capture', subject: task.uid, preconditions: {}, body, ...annotate({ log }) }],
    });
    if (report.withheld === 'secret' || report.withheld === 'policy')
      tell(task.name, `the log of ${agent} stays on this machine: ${WHY_WITHHELD[report.withheld]}`);
  });
}

function endOf(text: string): string {
  if (text.length <= SHARED.length) return text;
  return `…${text.slice(text.indexOf('\n', text.length - SHARED.length))}`;
}
