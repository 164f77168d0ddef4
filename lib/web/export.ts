// The board as one file. It holds what the ledger says and the reports that the store shares in the clear, and so neither
// code nor agents' words.
import type { BoardReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { withAllReports } from '../ledger/sync/attachments.js';
import { formatBytes } from '../limits.js';
import { type BoardRequest, board as boardReply } from '../reporting/board.js';
import { ledgerReport } from '../reporting/morning-report.js';
import { plainReports, readPlainReports } from '../sharing/plain-reports.js';
import type { EvidenceEntry } from '../views/entries.js';
import { plural } from '../views/text.js';
import { morningOf } from './data/morning.js';
import { projectNameOf } from './data/project.js';
import { reportOf } from './data/report.js';
import { RowMaker } from './data/rows.js';
import { signaturesOf } from './data/signatures.js';
import { taskDetailOf } from './data/task.js';
import { TaskIndexer } from './data/task-index.js';
import { documentOf } from './document.js';
import type { Group, IndexedTask, Report } from './shapes.js';

const TASKS_IN_A_GROUP = 2000;
/** The most tasks that are left out and still listed by their titles, so that a search finds them. */
const MOST_NAMED = 20_000;
const REPORT_BYTES = { each: 64 * 1024, all: 16 * 1024 * 1024 };

/** Also gives the board as one HTML page that needs no other file. */
export async function boardPage(context: Context, request: BoardRequest = {}): Promise<BoardReply & { page: string }> {
  const snapshot = await withAllReports(context, await readSnapshot(context));
  const { board } = snapshot;
  const now = context.now();
  const report = await ledgerReport(context);
  const rows = new RowMaker(board, now, report.needsHuman);
  const all = await new TaskIndexer().indexOf(rows);
  const whole = firstOfEachGroup(all, (request.limit ?? TASKS_IN_A_GROUP) || Infinity);
  const tasks = new Map([...whole].map((uid) => [uid, taskDetailOf(rows, board.requireTask(uid), now)]));
  let named = 0;
  const index = all.flatMap((task) => {
    const row = tasks.get(task.row.uid)?.row;
    if (row) return { ...task, row };
    return named++ < MOST_NAMED ? { ...task, text: '' } : [];
  });
  const page = documentOf({
    kind: 'export',
    store: board.store.id,
    project: projectNameOf(context.repository),
    madeAt: now.toISOString(),
    morning: morningOf(rows, report),
    index,
    tasks: [...tasks.values()],
    reports: await reportsOf(context, snapshot, whole),
    signatures: signaturesOf(board),
  });
  return { ...(await boardReply(context, request)), page };
}

function firstOfEachGroup(index: IndexedTask[], limit: number): Set<string> {
  const counts = new Map<Group, number>();
  const uids = new Set<string>();
  for (const { uid, group } of index.map(({ row }) => row)) {
    const count = counts.get(group) ?? 0;
    counts.set(group, count + 1);
    if (count < limit) uids.add(uid);
  }
  return uids;
}

/** The newest plain reports of the tasks, as far as there is room. A log that a run has shared is never among them. */
async function reportsOf(context: Context, snapshot: Snapshot, uids: Set<string>): Promise<Report[]> {
  const { board } = snapshot;
  const evidence = [...board.entriesByPrefix('report', '')] as EvidenceEntry[];
  const wanted = evidence.filter(({ subject, annotations }) => uids.has(subject) && !annotations?.log);
  const plain = [...plainReports(board, wanted).values()].sort((one, other) => other.position - one.position);
  let room = REPORT_BYTES.all;
  const fitting = plain.filter(({ body }) => {
    room -= Math.min(body.report.bytes, REPORT_BYTES.each);
    return room >= 0;
  });
  if (fitting.length < plain.length) {
    const left = plural(plain.length - fitting.length, 'older report');
    context.warn(`the page holds ${formatBytes(REPORT_BYTES.all)} of report text, and leaves out ${left}`);
  }
  const reports: Report[] = [];
  for await (const { entry, bytes } of readPlainReports(context, snapshot, fitting))
    reports.push(reportOf(board, entry.body.report.sha256, bytes, REPORT_BYTES.each));
  return reports;
}
