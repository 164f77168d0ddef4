// The board as one file. Each task and report is a section that its link reveals, so all but the filters work without script.

import { PAGE_ASSETS } from '../../generated/page-assets.js';
import type { Board } from '../../model/board.js';
import type { Task, TaskSummary } from '../../model/state.js';
import { type EvidenceEntry, isEvidence } from '../entries.js';
import { COLUMNS, type Column, columnsOf, countsLine, everyTask, first, heldUpTasks, overviewOf } from '../overview.js';
import { rejectionNotice, trustBlocks } from '../pages/board-page.js';
import { type Blocks, type Links, utc } from '../pages/document.js';
import { taskBlocks } from '../pages/task-page.js';
import { oneLine, plural } from '../text.js';
import { cardHtml, involvedIn } from './card.js';
import { BOUNDS, documentHtml, TIMELINE_ROWS } from './document.js';
import { graphHtml } from './graph.js';
import { escapeHtml, textHtml, toHtml } from './markup.js';
import { capturesByReport, reportBlocks } from './report.js';

export type Lane = Column & { name: string; heading: string };

export interface PageContent {
  lanes: Lane[];
  /** The text of each report that the page includes, and the latest entry that names it. */
  reports: Map<string, { entry: EvidenceEntry; text: Blocks }>;
  now: Date;
}

/** Shorter headings than the terminal's: a lane is narrow, and its finished tasks are not only the recent ones. */
const HEADINGS = { ...COLUMNS, waiting: 'Waiting', finished: 'Finished' };

/** The most tasks that are listed by name and title alone, so that a search still finds them. */
const MOST_NAMED = 20_000;

/** What needs a person, then the board's columns, with one for the open tasks that are not ready. */
export function lanesOf(board: Board, rows: number, now: Date): Lane[] {
  const time = now.toISOString();
  const overview = overviewOf(board, rows, time);
  const needs = ({ block, stage }: TaskSummary): boolean => block?.human === true || stage === 'review';
  const blocked = [...board.queue('blocked')];
  const waiting = [...board.queue('waiting')];
  const column = (tasks: TaskSummary[]): Column => ({ tasks: tasks.slice(0, rows), total: tasks.length });
  const others = (tasks: TaskSummary[]): Column => column(tasks.filter((task) => !needs(task)));
  const columns = columnsOf({ ...overview, blocked: others(blocked), waiting: others(waiting) });
  const later = { tasks: first(heldUpTasks(board, time), rows), total: board.store.counts.open - overview.ready.total };
  return [
    { name: 'needs', heading: 'Needs a person', ...column([...blocked, ...waiting].filter(needs)) },
    ...columns
      .map(([name, each]): Lane => ({ ...each, name, heading: HEADINGS[name] }))
      .toSpliced(-1, 0, { name: 'later', heading: 'Not ready yet', ...later }),
  ];
}

export function boardHtml(board: Board, { lanes, reports, now }: PageContent): string {
  const summaries = lanes.flatMap((lane) => lane.tasks);
  const tasks = new Map(summaries.map(({ uid }) => [uid, board.requireTask(uid)]));
  const links: Links = {
    board: '#board',
    task: (uid) => (tasks.has(uid) ? `#task-${uid}` : undefined),
    report: (sha256) => (reports.has(sha256) ? `#report-${sha256}` : undefined),
  };
  const sheet = (id: string, content: string): string => `<article id="${id}" tabindex="-1">${content}</article>\n`;
  const histories = new Map(summaries.map(({ uid }) => [uid, board.recentHistory(uid, TIMELINE_ROWS)]));
  const captures = capturesByReport([...histories.values()].flatMap(({ entries }) => entries.filter(isEvidence)));
  const taskSheets = [...histories].map(([uid, history]) =>
    sheet(`task-${uid}`, toHtml(taskBlocks(board, uid, history, links, { ...BOUNDS, now }))),
  );
  const reportSheets = [...reports].map(([sha256, { entry, text }]) =>
    sheet(`report-${sha256}`, toHtml([...reportBlocks(board, captures.get(sha256) ?? [entry], links), ...text])),
  );
  const card = (task: TaskSummary): string => cardHtml(board, tasks.get(task.uid) as Task, now);
  const { 'board.css': style, 'board.js': script } = PAGE_ASSETS;
  const body = `<nav aria-label="Views"><a href="#board">Board</a><a href="#graph">Graph</a><a href="#signatures">Signatures</a><span>As of ${utc(now.toISOString())} UTC</span></nav>
<main>
${taskSheets.join('')}
${reportSheets.join('')}
${sheet('graph', `<h1>Dependencies</h1>${graphHtml(board, summaries, links)}`)}
${sheet('signatures', toHtml(trustBlocks(board)))}
<section id="board" tabindex="-1">
<h1>Task board</h1>
${toHtml([rejectionNotice(board)])}
<p>${countsLine(board.store) || 'No tasks yet.'}</p>
${leftOutHtml(board, tasks)}
${filtersHtml(lanes, [...tasks.values()])}
<div class="lanes">${lanes.map((lane) => laneHtml(lane, card)).join('')}${namedHtml(board, tasks)}</div>
</section>
</main>`;
  return documentHtml({ style, script, body });
}

function filtersHtml(lanes: Lane[], tasks: Task[]): string {
  const select = (name: string, label: string, options: [value: string, text: string][]): string => {
    const html = options.map(
      ([value, text]) => `<option value="${escapeHtml(value)}">${escapeHtml(oneLine(text, 40))}</option>`,
    );
    return `<label>${label} <select name="${name}"><option value="">Any</option>${html.join('')}</select></label>`;
  };
  const each = (values: string[]): [string, string][] => [...new Set(values)].sort().map((value) => [value, value]);
  return `<form role="search" hidden>
<label class="wide">Search <input name="text" type="search" placeholder="Press / to search" autocomplete="off"></label>
${select(
  'lane',
  'State',
  lanes.map(({ name, heading }) => [name, heading]),
)}
${select('agent', 'Agent', each(tasks.flatMap(involvedIn)))}
${select('label', 'Label', each(tasks.flatMap(({ definition }) => definition.labels)))}
<output></output>
</form>`;
}

function laneHtml({ name, heading, tasks, total }: Lane, card: (task: TaskSummary) => string): string {
  if (total === 0) return '';
  const more = total > tasks.length ? `<p>${total - tasks.length} more are not in this page.</p>` : '';
  return `<section class="lane" data-lane="${name}"><h2>${heading} <span class="count">${tasks.length}</span></h2>
<ul>${tasks.map(card).join('')}</ul>${more}</section>`;
}

function leftOutHtml(board: Board, shown: Map<string, Task>): string {
  const count = Object.values(board.store.counts).reduce((sum, each) => sum + each) - shown.size;
  if (count === 0) return '';
  const reach = count > MOST_NAMED ? `the titles of ${MOST_NAMED} of them` : 'only their names and titles';
  return `<p>This page leaves out ${plural(count, 'task')}, and a search reaches ${reach}. For all, run <code>git handoff board --html FILE --limit 0</code>.</p>`;
}

/** The tasks that have no card, in a lane that only a search reveals. */
function namedHtml(board: Board, shown: Map<string, Task>): string {
  const items: string[] = [];
  for (const { uid, name, title, state, labels } of everyTask(board)) {
    if (items.length === MOST_NAMED) break;
    if (shown.has(uid)) continue;
    items.push(
      `<li data-agents="" data-labels="${escapeHtml(labels.join('\n'))}"><div class="card ${state}"><b>${textHtml(oneLine(title, 200))}</b> <small><code>${escapeHtml(name)}</code> · ${state}</small></div></li>`,
    );
  }
  if (items.length === 0) return '';
  return `<section class="lane" data-lane="named" hidden><h2>Left out <span class="count"></span></h2><ul>${items.join('')}</ul></section>`;
}
