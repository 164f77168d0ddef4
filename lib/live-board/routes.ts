// What the live board's script may ask for. Every write is one of the actions that the command line uses.

import { answer } from '../actions/ownership/answer.js';
import { list } from '../actions/tasks/list.js';
import { fleetOf } from '../actions/worktrees/fleet.js';
import { refused } from '../errors.js';
import type { BoardReplyForm } from '../generated/types.js';
import { validate } from '../generated/validators/input/board-reply-form.js';
import { review } from '../landing/review.js';
import { approve, reject } from '../landing/verdict.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { withAttachments } from '../ledger/sync/attachments.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import { assertShape, parseJson } from '../shapes.js';
import { plainReports, readPlainReports } from '../sharing/plain-reports.js';
import type { EvidenceEntry } from '../views/entries.js';
import { cardHtml } from '../views/html/card.js';
import { BOUNDS, TIMELINE_ROWS } from '../views/html/document.js';
import { graphHtml } from '../views/html/graph.js';
import { LIVE_LINKS, livePage, overviewHtml, reviewHtml } from '../views/html/live.js';
import { toHtml } from '../views/html/markup.js';
import { reportBlocks, reportExcerpt } from '../views/html/report.js';
import { everyTask } from '../views/overview.js';
import type { Blocks } from '../views/pages/document.js';
import { taskBlocks } from '../views/pages/task-page.js';
import { plural } from '../views/text.js';

type Route = (context: Context, id: string, query: URLSearchParams) => Promise<string>;

const FOUND = 50;

/** The GET routes, by the first part of the path. Each gives HTML, and changes nothing. */
export const ROUTES: Record<string, Route> = {
  '': async (context) => livePage(context.agent, await overview(context)),
  overview,
  async graph(context) {
    const board = await boardOf(context);
    return graphHtml(board, everyTask(board), LIVE_LINKS);
  },
  async search(context, _, query) {
    const search = query.get('text')?.trim();
    if (!search) return '';
    const { tasks, total } = await list(context, { all: true, search, limit: FOUND });
    const board = await boardOf(context);
    const cards = tasks.map(({ uid, match }) => cardHtml(board, board.requireTask(uid), context.now(), match));
    return `<p>${plural(total, 'task')} found${total > FOUND ? `; these are the first ${FOUND}` : ''}.</p><ul>${cards.join('')}</ul>`;
  },
  async task(context, uid) {
    const board = await boardOf(context);
    const history = board.recentHistory(taskIn(board, uid).uid, TIMELINE_ROWS);
    return toHtml(taskBlocks(board, uid, history, LIVE_LINKS, { ...BOUNDS, now: context.now() }));
  },
  review: async (context, uid) => reviewHtml(await review(context, { task: taskIn(await boardOf(context), uid).name })),
  async report(context, sha256) {
    const known = await readSnapshot(context, { quiet: true });
    const snapshot = known.home ? await withAttachments(context, known, known.home) : known;
    const { board } = snapshot;
    const captures = board.entriesBy('report', sha256) as EvidenceEntry[];
    if (captures.length === 0) throw refused('report-not-found', 'no report has that digest');
    let text: Blocks = [{ paragraph: 'Its text is private, sealed or redacted, or has not reached this clone.' }];
    for await (const { bytes } of readPlainReports(context, snapshot, [...plainReports(board, captures).values()]))
      text = reportExcerpt(bytes);
    return toHtml([...reportBlocks(board, captures, LIVE_LINKS), ...text]);
  },
};

/** An answer or a verdict, which holds only for the envelope that was on the screen. */
export async function reply(context: Context, body: string): Promise<void> {
  const { action, task, seen, text }: BoardReplyForm = assertShape(validate, parseJson(body, 'the reply'), 'the reply');
  const shown = (await boardOf(context)).entry(seen);
  // A held submission is shown under the id of its hold.
  const held = shown?.annotations?.held;
  const verdict = { task, expect: held?.submission ?? seen, expectHold: held ? seen : null };
  if (action === 'approve') await approve(context, { ...verdict, text: text.trim() ? text : undefined });
  else if (action === 'reject') await reject(context, { ...verdict, text });
  else await answer(context, { task, text, question: shown?.type === 'block' ? shown.body.reason : seen });
}

async function overview(context: Context): Promise<string> {
  const board = await boardOf(context);
  return overviewHtml(board, fleetOf(context, board), context.now());
}

async function boardOf(context: Context): Promise<Board> {
  return (await readSnapshot(context, { quiet: true })).board;
}

function taskIn(board: Board, uid: string): Task {
  const task = board.task(uid);
  if (!task) throw refused('task-not-found', 'no task has that identity');
  return task;
}
