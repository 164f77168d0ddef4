// The morning report for a terminal. It fits one screen by saying less of each task, and only then by leaving tasks out.
import type { AgentTotals, MorningReport, Need, ReportedLanding } from '../generated/types.js';
import { goalProgressText } from './goal-text.js';
import { fit, table } from './table.js';
import { clockTime, dollars, formatDuration, lines, listOf, oneLine, plural, printable, shortId } from './text.js';

const SCREEN_LINES = 40;
/** The width for a pipe, which has none of its own. */
export const SCREEN_COLUMNS = 100;
const LONGEST_DETAIL = 300;
const LONGEST_NAME = 24;
const LEAST_DETAIL = 16;

interface Layout {
  /** How much room a need gets: its whole text, a line and another for its command, or one line for both. */
  needs: 'whole' | 'cut' | 'packed';
  /** The most rows of each other section, and of the needs. */
  rows: number;
  needRows: number;
}

const ALL = Number.POSITIVE_INFINITY;
/** The first that fits is used. */
const LAYOUTS: Layout[] = [
  { needs: 'whole', rows: ALL, needRows: ALL },
  { needs: 'cut', rows: ALL, needRows: ALL },
  { needs: 'packed', rows: ALL, needRows: ALL },
  ...[16, 12, 8, 5, 3, 1].map((rows): Layout => ({ needs: 'packed', rows, needRows: 20 })),
];

export interface ReportFrame {
  columns: number;
  /** Lines to put below the first, and at the end. */
  above?: string;
  below?: string;
}

export function reportText(report: MorningReport, frame: ReportFrame): string {
  let text = '';
  for (const layout of LAYOUTS) {
    // Each task takes a line at least, so a layout that cannot fit is not even drawn.
    if (layout.rows === ALL && rowCount(report) > SCREEN_LINES) continue;
    text = layOut(report, frame, layout);
    if (text.split('\n').length <= SCREEN_LINES) break;
  }
  return text;
}

function rowCount({ landed, needsHuman, stuck, running, goals }: MorningReport): number {
  return landed.length + needsHuman.length + stuck.length + running.length + goals.length;
}

function layOut(report: MorningReport, { columns, above, below }: ReportFrame, layout: Layout): string {
  const { landed, needsHuman, stuck, running, goals, agents } = report;
  const section = <Item>(
    heading: string,
    items: Item[],
    draw: (shown: Item[]) => string,
    most = layout.rows,
  ): string | false =>
    items.length > 0 &&
    lines(
      `${heading}:`,
      draw(items.slice(0, most)),
      items.length > most && `  and ${items.length - most} more; --json has all`,
    );
  const list = <Item>(heading: string, items: Item[], toRow: (item: Item) => string[]): string | false =>
    section(heading, items, (shown) => table(shown.map(toRow), '  ', columns));
  const toLine = ({ id, detail }: { id: string; detail: string }): string[] => [id, oneLine(detail, LONGEST_DETAIL)];
  const needsHeading =
    layout.needs === 'whole' ? 'Needs a person' : "Needs a person ('git handoff show ID' has all the words)";
  const parts = [
    lines(headline(report), above || false),
    section(needsHeading, needsHuman, (shown) => needsText(shown, layout.needs, columns), layout.needRows),
    list(`Landed on ${oneLine(listOf([...new Set(landed.map(({ target }) => target))]))}`, landed, landedRow),
    list('Goals', goals, (goal) => [goal.id, goalProgressText(goal)]),
    list('Stuck or waiting', stuck, toLine),
    list('Running', running, toLine),
    list('Agents', agents, (agent) => [oneLine(agent.name), agent.role, agentText(agent)]),
    below,
  ];
  return parts.filter(Boolean).join('\n\n');
}

export function headline(
  { since, until, landed, needsHuman, left, costUsd }: MorningReport,
  when = localTime(since),
): string {
  const counts = [
    landed.length > 0 ? `${plural(landed.length, 'task')} landed` : 'nothing landed',
    needsHuman.length > 0 && `${needsHuman.length} ${needsHuman.length === 1 ? 'needs' : 'need'} a person`,
    left > 0 && `${left} more to do`,
    costUsd !== null && `${dollars(costUsd)} spent`,
  ];
  const length = formatDuration(Math.max(0, Date.parse(until) - Date.parse(since)));
  return `Since ${when} (${length}): ${counts.filter(Boolean).join(', ')}.`;
}

function localTime(time: string): string {
  return clockTime(Date.parse(time)).replace(/:\d\d$/, '');
}

function landedRow({ id, commit, title, attempts, costUsd }: ReportedLanding): string[] {
  const spent = [costUsd !== null && dollars(costUsd), attempts > 1 && plural(attempts, 'attempt')].filter(Boolean);
  return [id, shortId(commit), oneLine(title, LONGEST_DETAIL), spent.join(', ')];
}

export function agentText({ runs, unpriced, durationMs, costUsd }: AgentTotals): string {
  const cost = costUsd === null ? 'no cost reported' : dollars(costUsd);
  const gap = costUsd !== null && unpriced > 0 ? ` (none reported for ${unpriced})` : '';
  return `${plural(runs, 'start')}, ${formatDuration(durationMs)}, ${cost}${gap}`;
}

/** A command is never cut, since it is there to be copied. */
function needsText(needs: Need[], room: Layout['needs'], columns: number): string {
  const width = Math.min(LONGEST_NAME, Math.max(...needs.map(({ id }) => id.length)));
  const margin = ' '.repeat(width + 4);
  const rows = needs.flatMap(({ id, detail, commands }) => {
    const lead = `  ${id.padEnd(width)}  `;
    const line = oneLine(detail, LONGEST_DETAIL);
    const [command] = commands;
    if (room === 'packed' && command) return packed(command, line, needs, columns);
    const [head = '', ...rest] = room === 'whole' ? wrapped(detail, columns - lead.length - 2) : [line];
    // The mark keeps an agent's words from passing for a command of ours.
    const mark = detail.trim().includes('\n') ? '> ' : '  ';
    return [
      room === 'whole' ? `${lead}${head}` : fit(`${lead}${head}`, columns),
      ...rest.map((each) => `${margin}${mark}${each}`.trimEnd()),
      ...commands.slice(0, room === 'whole' ? undefined : 1).map((each) => `${margin}${each}`),
    ];
  });
  return rows.join('\n');
}

/** The command names the task, so it comes first. */
function packed(command: string, detail: string, needs: Need[], columns: number): string {
  const width = Math.min(columns / 2, Math.max(...needs.map(({ commands }) => commands[0]?.length ?? 0)));
  const lead = `  ${command.padEnd(width)}  # `;
  return `${lead}${fit(detail, Math.max(LEAST_DETAIL, columns - lead.length))}`;
}

function wrapped(text: string, columns: number): string[] {
  const rows = printable(text.trim()).split('\n');
  if (!Number.isFinite(columns)) return rows;
  const piece = new RegExp(`.{1,${Math.max(LEAST_DETAIL, columns)}}(?= |$)|\\S+`, 'gu');
  return rows.flatMap((row) => row.match(piece)?.map((each, index) => (index > 0 ? each.trimStart() : each)) ?? '');
}
