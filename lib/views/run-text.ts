// What a person sees of a run: its events, the live table, the closing report and the dry run.

import { dirname } from 'node:path';
import type { RunPlan, RunReply } from '../generated/types.js';
import { costPlanText } from './cost-text.js';
import { reportText } from './report-text.js';
import { sandboxText } from './sandbox-text.js';
import { fit, table } from './table.js';
import { clockTime, dollars, formatDuration, lines, listOf, oneLine, plural, printable } from './text.js';

export interface RunEvent {
  time: string;
  /** Null for an event of the run itself, or of an agent. */
  task: string | null;
  text: string;
}

/** All times are in milliseconds since the epoch. */
export interface RunState {
  slots: {
    slot: number;
    agent: string;
    task: string;
    /** Null for a review. */
    attempt: number | null;
    startedAt: number;
    activity: string;
    activeAt: number;
  }[];
  resting: { agent: string; until: number }[];
  queue: { task: string; stage: string }[];
  /** What the merge queue is doing. */
  landing: string | null;
  landed: number;
  costUsd: number | null;
}

export function eventLine({ time, task, text }: RunEvent): string {
  return `${clockTime(Date.parse(time))}  ${task ? `${task}: ` : ''}${oneLine(text)}`;
}

export function liveTable(
  { slots, resting, queue, landing, landed, costUsd }: RunState,
  now: number,
  columns: number,
): string {
  const since = (time: number): string => formatDuration(Math.max(1000, Math.floor((now - time) / 1000) * 1000));
  const rows = slots
    .toSorted((one, other) => one.slot - other.slot)
    .map(({ slot, agent, task, attempt, startedAt, activity, activeAt }) => [
      String(slot),
      agent,
      task,
      String(attempt ?? 'review'),
      since(startedAt),
      `${since(activeAt)} ago: ${oneLine(activity, 200)}`,
    ]);
  const notes = lines(
    ...resting.map(({ agent, until }) =>
      Number.isFinite(until) ? `${agent} rests until ${clockTime(until)}` : `${agent} cannot be used any more`,
    ),
    queue.length > 0 && `Queue: ${listOf(queue.map(({ task, stage }) => `${task} (${stage})`))}`,
    landing && `Landing: ${oneLine(landing)}`,
    `Landed ${landed}${costUsd === null ? '' : `, for ${dollars(costUsd)}`}. Ctrl-C saves the work and stops.`,
  );
  const heading = ['SLOT', 'AGENT', 'TASK', 'ATTEMPT', 'TIME', 'LAST ACTIVITY'];
  return lines(rows.length > 0 && table([heading, ...rows], '', columns), fit(notes, columns));
}

export function runText({ target, waiting, kept, logs, stopped, report, plan }: RunReply, columns: number): string {
  if (!report) return planText(plan as RunPlan, target);
  const folders = [...new Set(kept.map(({ path }) => dirname(path)))];
  const above = [
    stopped && `The run stopped early: ${stopped.message}.`,
    report.landed.length + waiting.length === 0 && 'No task is left to do.',
  ];
  const below = [
    kept.length > 0 &&
      `Worktrees: ${printable(kept.length === 1 ? (kept[0]?.path ?? '') : `${kept.length} are kept in ${listOf(folders)}`)}`,
    report.agents.length > 0 && `Logs: ${printable(logs)}`,
  ];
  return reportText(report, { columns, above: lines(...above), below: lines(...below) });
}

function planText({ order, checks, commands, sandbox, cost }: RunPlan, target: string): string {
  if (order.length + checks.length === 0) return lines('No task could start.', costPlanText(cost) || false);
  return [
    order.length > 0 &&
      `${plural(order.length, 'task')} would be taken up for ${target}, in this order. A wave waits only for earlier waves.`,
    order.length > 0 &&
      table([['WAVE', 'TASK', 'AGENT'], ...order.map(({ wave, task, agent }) => [String(wave), task, agent])], '  '),
    lines(...checks.map(({ goal, agent }) => `${agent} would check the goal '${goal}' once its tasks have landed.`)),
    lines(
      'These commands would be executed on this machine:',
      table(
        commands.map(({ role, task, command }) => [role, task ?? '(all)', oneLine(command)]),
        '  ',
      ),
    ),
    costPlanText(cost),
    lines('The sandbox:', ...sandboxText(sandbox).map((clause) => `  ${printable(clause)}`)),
  ]
    .filter(Boolean)
    .join('\n\n');
}
