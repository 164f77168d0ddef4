// The board as one file. Each task and report is a section that its link reveals, so all but the filters work without script.

import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { PAGE_ASSETS } from '../../generated/page-assets.js';
import { formatBytes } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { summarize } from '../../model/indexes.js';
import { stageOf } from '../../model/stage.js';
import { hasEnded, hasExpired, type Task, type TaskSummary, taskOf } from '../../model/state.js';
import { type EvidenceEntry, isEvidence, labelOf, taskNameOf } from '../entries.js';
import { COLUMNS, type Column, columnsOf, countsLine, first, heldUpTasks, overviewOf } from '../overview.js';
import { rejectionNotice, trustBlocks } from '../pages/board-page.js';
import { type Blocks, facts, type Inline, joined, type Links, linked, utc } from '../pages/document.js';
import { resultOf } from '../pages/history.js';
import { agentsOf, type PageBounds, standingOf, taskBlocks } from '../pages/task-page.js';
import { GRAPH_LEGEND, graphOf } from '../task-graph.js';
import { oneLine, plural, shortId } from '../text.js';
import { graphSvg } from './graph.js';
import { escapeHtml, inlineHtml, toHtml } from './markup.js';

export type Lane = Column & { name: string; heading: string };

export interface PageContent {
  lanes: Lane[];
  /** The text of each report that the page includes, and the latest entry that names it. */
  reports: Map<string, { entry: EvidenceEntry; text: Blocks }>;
  now: Date;
}

export const TIMELINE_ROWS = 500;
/** The most of one report that the page includes: its start and its end. */
export const EXCERPT_BYTES = 64 * 1024;
const BOUNDS: PageBounds = { text: 64_000, handoffs: 50, links: 500 };
const GRAPH_EDGES = 300;
/** A lane is narrow, and holds far more than what has just finished. */
const HEADINGS = { ...COLUMNS, waiting: 'Waiting', finished: 'Finished' };
const LISTED = { captures: 10, awaited: 3 };

/** The board's columns, and one for the open tasks that are not ready. */
export function lanesOf(board: Board, rows: number): Lane[] {
  const overview = overviewOf(board, rows);
  const lanes: Lane[] = columnsOf(overview).map(([name, column]) => ({ ...column, name, heading: HEADINGS[name] }));
  const total = board.store.counts.open - overview.ready.total;
  return lanes.toSpliced(-1, 0, {
    name: 'later',
    heading: 'Not ready yet',
    tasks: first(heldUpTasks(board, ''), rows),
    total,
  });
}

export function reportExcerpt(bytes: Buffer): Blocks {
  const text = (part: Buffer): Blocks[number] => ({
    verbatim: stripVTControlCharacters(part.toString()),
    language: 'text',
  });
  if (bytes.length <= EXCERPT_BYTES) return [bytes.length === 0 ? { paragraph: 'It is empty.' } : text(bytes)];
  return [
    text(bytes.subarray(0, EXCERPT_BYTES / 2)),
    { paragraph: `${formatBytes(bytes.length - EXCERPT_BYTES)} left out here.` },
    text(bytes.subarray(-EXCERPT_BYTES / 2)),
  ];
}

export function boardHtml(board: Board, { lanes, reports, now }: PageContent): string {
  const summaries = lanes.flatMap((lane) => lane.tasks);
  const tasks = new Map(summaries.map(({ uid }) => [uid, board.task(uid) as Task]));
  const links: Links = {
    board: '#board',
    task: (uid) => (tasks.has(uid) ? `#task-${uid}` : undefined),
    report: (sha256) => (reports.has(sha256) ? `#report-${sha256}` : undefined),
  };
  const sheet = (id: string, content: string): string => `<article id="${id}" tabindex="-1">${content}</article>\n`;
  const histories = new Map(summaries.map(({ uid }) => [uid, board.recentHistory(uid, TIMELINE_ROWS)]));
  const captures = capturesByReport([...histories.values()].flatMap(({ entries }) => entries.filter(isEvidence)));
  const taskSheets = [...histories].map(([uid, history]) =>
    sheet(`task-${uid}`, toHtml(taskBlocks(board, uid, history, links, BOUNDS))),
  );
  const reportSheets = [...reports].map(([sha256, { entry, text }]) =>
    sheet(`report-${sha256}`, toHtml([...reportBlocks(board, captures.get(sha256) ?? [entry], links), ...text])),
  );
  const card = (task: TaskSummary): string => cardHtml(board, tasks.get(task.uid) as Task, now);
  const { 'board.css': style, 'board.js': script } = PAGE_ASSETS;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '${hash(style)}'; script-src '${hash(script)}'; base-uri 'none'; form-action 'none'">
<title>Task board</title>
<style>${style}</style>
</head>
<body>
<nav aria-label="Views"><a href="#board">Board</a><a href="#graph">Graph</a><a href="#signatures">Signatures</a><span>As of ${utc(now.toISOString())} UTC</span></nav>
<main>
${taskSheets.join('')}
${reportSheets.join('')}
${sheet('graph', graphHtml(board, summaries, links))}
${sheet('signatures', toHtml(trustBlocks(board)))}
<section id="board" tabindex="-1">
<h1>Task board</h1>
${toHtml([rejectionNotice(board)])}
<p>${countsLine(board.store) || 'No tasks yet.'}</p>
${filtersHtml(lanes, [...tasks.values()])}
<div class="lanes">${lanes.map((lane) => laneHtml(lane, card)).join('')}</div>
</section>
</main>
<script>${script}</script>
</body>
</html>
`;
}

/** The policy lets only our own style and script run, should any text ever escape. */
function hash(source: string): string {
  return `sha256-${createHash('sha256').update(source).digest('base64')}`;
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

function involvedIn(task: Task): string[] {
  return [...agentsOf(task), task.handoff?.from, task.handoff?.to].filter((agent) => typeof agent === 'string');
}

function laneHtml({ name, heading, tasks, total }: Lane, card: (task: TaskSummary) => string): string {
  if (total === 0) return '';
  const more = total > tasks.length ? `<p>${total - tasks.length} more are not in this page.</p>` : '';
  return `<section class="lane" data-lane="${name}"><h2>${heading} <span class="count">${tasks.length}</span></h2>
<ul>${tasks.map(card).join('')}</ul>${more}</section>`;
}

function cardHtml(board: Board, task: Task, now: Date): string {
  const { uid, name, state, handoff, block, definition } = task;
  const standing = state === 'open' ? awaitedBy(board, task) : briefStanding(task, now);
  const words = state === 'waiting' ? handoff?.next : block?.reason;
  const tags = joined([{ code: name }, `P${definition.priority}`, ...definition.labels], ' · ');
  // A label or an agent's name never holds a newline.
  return `<li data-agents="${escapeHtml(involvedIn(task).join('\n'))}" data-labels="${escapeHtml(definition.labels.join('\n'))}">
<a class="card ${state}" href="#task-${uid}"><b>${escapeHtml(oneLine(definition.title, 200))}</b>
<small>${inlineHtml(tags)}</small>${standing ? `<small>${inlineHtml(standing)}</small>` : ''}${words ? `<q>${escapeHtml(oneLine(words, 160))}</q>` : ''}</a></li>`;
}

function briefStanding(task: Task, now: Date): Inline {
  const { claim } = task;
  if (!claim || stageOf(task)) return standingOf(summarize(task));
  const expired = hasExpired(claim, now.toISOString());
  return [
    { badge: 'claimed', tone: 'claimed' },
    ' by ',
    claim.holder.agent,
    expired && [' ', { badge: 'expired', tone: 'bad' }],
  ];
}

function awaitedBy(board: Board, { definition, children }: Task): Inline {
  const awaited = board.tasks([...definition.after, ...children]).filter((other) => !hasEnded(other));
  const names = awaited.slice(0, LISTED.awaited).map(({ name }) => ({ code: name }));
  const more = awaited.length - names.length;
  return names.length > 0 && ['Waits for ', joined(names), more > 0 && ` and ${more} more`];
}

function graphHtml(board: Board, tasks: TaskSummary[], links: Links): string {
  const graph = graphOf(board, tasks, GRAPH_EDGES);
  if (graph.edges.length === 0) return '<h1>Dependencies</h1><p>No task waits for another.</p>';
  const cut = graph.cut ? ` Only ${GRAPH_EDGES} links are drawn, those of unfinished tasks first.` : '';
  return `<h1>Dependencies</h1><p>${GRAPH_LEGEND}${cut}</p><div class="drawing">${graphSvg(graph, links)}</div>`;
}

/** Oldest first. Runs that print the same bytes, or nothing, share one report whatever their commands and results. */
function capturesByReport(evidence: EvidenceEntry[]): Map<string, EvidenceEntry[]> {
  const captures = new Map<string, EvidenceEntry[]>();
  for (const entry of evidence.toSorted((one, other) => one.position - other.position)) {
    const { sha256 } = entry.body.report;
    if (!captures.has(sha256)) captures.set(sha256, []);
    captures.get(sha256)?.push(entry);
  }
  return captures;
}

function reportBlocks(board: Board, captures: EvidenceEntry[], links: Links): Blocks {
  const { sha256, bytes } = (captures[0] as EvidenceEntry).body.report;
  const rows = captures
    .slice(-LISTED.captures)
    .map((entry) => [
      utc(entry.time),
      linked({ code: taskNameOf(board, entry) ?? '' }, links.task(taskOf(entry) ?? '')),
      { code: oneLine(labelOf(entry.body), 200) },
      resultOf(entry),
    ]);
  return [
    { heading: ['Report ', { code: shortId(sha256) }], level: 1 },
    facts([
      ['Size', formatBytes(bytes)],
      ['SHA-256', { code: sha256 }],
      ['Exact bytes', { code: `git handoff cat ${shortId(sha256)}` }],
    ]),
    { columns: ['When (UTC)', 'Task', 'Command', 'Result'], rows },
    captures.length > rows.length && { paragraph: `And ${plural(captures.length - rows.length, 'earlier run')}.` },
  ];
}
