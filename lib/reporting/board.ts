import type { BoardColumn, BoardReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { withAllReports } from '../ledger/sync/attachments.js';
import { formatBytes } from '../limits.js';
import type { Board } from '../model/board.js';
import { plainReports, readPlainReports } from '../sharing/plain-reports.js';
import type { EvidenceEntry } from '../views/entries.js';
import type { Lane, PageContent } from '../views/html/page.js';
import { EXCERPT_BYTES, reportExcerpt } from '../views/html/report.js';
import { type Column, overviewOf } from '../views/overview.js';
import { toQueuedView } from '../views/task-view.js';
import { plural } from '../views/text.js';

export interface BoardRequest {
  /** The most tasks in each part of the board. 0 is all. */
  limit?: number;
}

const TERMINAL_ROWS = 10;
const PAGE_ROWS = 2000;
const PAGE_REPORT_BYTES = 16 * 1024 * 1024;

export async function board(context: Context, { limit = TERMINAL_ROWS }: BoardRequest = {}): Promise<BoardReply> {
  return replyFor((await readSnapshot(context)).board, limit, context.now());
}

/** Also gives the board as one HTML page that needs no other file. */
export async function boardPage(context: Context, request: BoardRequest = {}): Promise<BoardReply & { page: string }> {
  const snapshot = await withAllReports(context, await readSnapshot(context));
  const now = context.now();
  const { boardHtml, lanesOf } = await import('../views/html/page.js');
  const lanes = lanesOf(snapshot.board, (request.limit ?? PAGE_ROWS) || Infinity, now);
  const page = boardHtml(snapshot.board, { lanes, reports: await reportTexts(context, snapshot, lanes), now });
  return { ...replyFor(snapshot.board, request.limit ?? TERMINAL_ROWS, now), page };
}

function replyFor(board: Board, limit: number, now: Date): BoardReply {
  const { claimed, waiting, blocked, ready, finished } = overviewOf(board, limit || Infinity, now.toISOString());
  const view = ({ tasks, total }: Column): BoardColumn => ({
    tasks: tasks.map((task) => toQueuedView(board, task, now)),
    total,
  });
  return {
    store: board.store.id,
    counts: board.store.counts,
    claimed: view(claimed),
    waiting: view(waiting),
    blocked: view(blocked),
    ready: view(ready),
    finished: view(finished),
    html: null,
  };
}

/** The newest reports of the page's tasks, as far as there is room. */
async function reportTexts(context: Context, snapshot: Snapshot, lanes: Lane[]): Promise<PageContent['reports']> {
  const shown = new Set(lanes.flatMap(({ tasks }) => tasks.map(({ uid }) => uid)));
  const evidence = [...snapshot.board.entriesByPrefix('report', '')] as EvidenceEntry[];
  const plain = [
    ...plainReports(
      snapshot.board,
      evidence.filter(({ subject }) => shown.has(subject)),
    ).values(),
  ];
  let room = PAGE_REPORT_BYTES;
  const fitting = plain
    .sort((one, other) => other.position - one.position)
    .filter(({ body }) => {
      room -= Math.min(body.report.bytes, EXCERPT_BYTES);
      return room >= 0;
    });
  if (fitting.length < plain.length) {
    const left = plural(plain.length - fitting.length, 'older report');
    context.warn(`the page holds ${formatBytes(PAGE_REPORT_BYTES)} of report text, and leaves out ${left}`);
  }
  const texts: PageContent['reports'] = new Map();
  for await (const { entry, bytes } of readPlainReports(context, snapshot, fitting))
    texts.set(entry.body.report.sha256, { entry, text: reportExcerpt(bytes) });
  return texts;
}
