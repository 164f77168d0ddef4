// What a person sees of a run: its events, the live table, the closing summary and the dry run.

import type { RunAgent, RunPlan, RunReply, RunWait } from '../generated/types.js';
import { costPlanText } from './cost-text.js';
import { droppedRemedy } from './dropped-text.js';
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

const SHOWN = 20;
const NEXT_STEP: Partial<Record<RunWait['why'], (task: string) => string>> = {
  question: (task) => `git handoff answer ${task} TEXT`,
  review: (task) => `git handoff review ${task}`,
  blocked: (task) => `git handoff reopen ${task}`,
  dropped: droppedRemedy,
};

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

export function runText({ target, landed, needsHuman, waiting, agents, kept, logs, stopped, plan }: RunReply): string {
  if (plan) return planText(plan, target);
  const isNeeded = new Set(needsHuman);
  const needed = waiting.filter(({ task }) => isNeeded.has(task));
  const others = waiting.filter(({ task }) => !isNeeded.has(task));
  const used = agents.filter(({ runs }) => runs > 0);
  const sections = [
    lines(
      landed.length > 0
        ? `Landed ${plural(landed.length, 'task')} on ${target}: ${listOf(landed, SHOWN)}.`
        : `Nothing landed on ${target}.`,
      stopped && `The run stopped early: ${stopped.message}.`,
      landed.length + waiting.length === 0 && 'No task is left to do.',
    ),
    section(
      'Needs a person',
      needed.map(({ task, why, detail }) => [
        task,
        why === 'question' ? printable(detail) : oneLine(detail, 300),
        NEXT_STEP[why]?.(task),
      ]),
    ),
    section(
      'Still to do',
      others.map(({ task, detail }) => [task, oneLine(detail, 200)]),
    ),
    section(
      'Worktrees that are kept',
      kept.map(({ task, path }) => [task, path]),
    ),
    section(
      'Agents',
      used.map((agent) => [agent.name, usageText(agent)]),
    ),
    used.length > 0 && `Logs: ${logs}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

function planText({ order, commands, sandbox, cost }: RunPlan, target: string): string {
  if (order.length === 0) return lines('No task could start.', costPlanText(cost) || false);
  return [
    `${plural(order.length, 'task')} would be taken up for ${target}, in this order. A wave waits only for earlier waves.`,
    table([['WAVE', 'TASK', 'AGENT'], ...order.map(({ wave, task, agent }) => [String(wave), task, agent])], '  '),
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

/** Each item is a name, a text, and perhaps a command to put under the text. */
function section(heading: string, items: (string | undefined)[][]): string | false {
  const rows = items
    .slice(0, SHOWN)
    .flatMap(([name = '', text = '', next]) => [
      ...text.split('\n').map((line, index) => (index === 0 ? [name, line] : ['', `> ${line}`])),
      ...(next ? [['', next]] : []),
    ]);
  const more = items.length > SHOWN && `  and ${items.length - SHOWN} more; --json has all`;
  return items.length > 0 && lines(`${heading}:`, table(rows, '  '), more);
}

function usageText({ role, runs, inputTokens, outputTokens, costUsd }: RunAgent): string {
  const tokens = inputTokens !== null && `${inputTokens} tokens in and ${outputTokens} out`;
  return [plural(runs, role === 'worker' ? 'run' : 'review'), tokens, costUsd !== null && dollars(costUsd)]
    .filter(Boolean)
    .join(', ');
}
