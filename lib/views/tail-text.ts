// What `tail` prints. Only our own lines start at the margin, so an agent cannot pass its words off as a heading.
import type { TailLog } from '../generated/types.js';
import { stageOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { clockTime, formatDuration, lines, oneLine, printable } from './text.js';

type Log = Omit<TailLog, 'text'>;

/** The other machine whose run had a task last. */
export interface Whereabouts {
  agent: string;
  machine: string;
  /** When it took the task. */
  since: string;
  isHeld: boolean;
}

const TITLES: Record<string, string> = {
  worker: 'Attempt',
  reviewer: 'Review',
  planner: 'Plan',
  validator: 'Check of the goal',
  'set-up': 'Set-up',
  check: 'Check',
};

export function tailText(task: string, logs: TailLog[], elsewhere: Whereabouts | null): string {
  const parts = logs.map((log) => lines(logHeading(log), log.text !== '' && logBody(log.text), logEnding(log)));
  const isShared = logs.some(({ machine, endedAt }) => machine !== null && (endedAt ?? '') >= (elsewhere?.since ?? ''));
  if (elsewhere && (elsewhere.isHeld || !isShared)) parts.push(elsewhereText(task, elsewhere));
  return parts.join('\n\n') || `No agent or check has run for '${task}' in this clone, or its logs have been pruned.`;
}

export function logHeading({ kind, agent, attempt, command, machine, startedAt }: Log): string {
  const title = Object.hasOwn(TITLES, kind) ? TITLES[kind] : kind;
  const what = agent === null ? `: ${command}` : `${attempt === null ? '' : ` ${attempt}`}, by ${agent}`;
  const time = Date.parse(startedAt);
  return oneLine(
    `${Number.isNaN(time) ? '' : clockTime(time)}  ${title}${what}${machine ? ` on ${machine}` : ''}`,
    300,
  );
}

export function logBody(text: string): string {
  return printable(text).replace(/^(?=.)/gm, '  ');
}

export function logEnding({ startedAt, endedAt, ending, isRunning }: Log): string {
  if (isRunning) return 'It is still running.';
  if (!endedAt || !ending) return 'It was cut off when git-handoff was killed.';
  const duration = formatDuration(Math.max(0, Date.parse(endedAt) - Date.parse(startedAt)) || 0);
  return `${oneLine(
    ending.replace(/^./, (first) => first.toUpperCase()),
    200,
  )} (${duration}).`;
}

export function elsewhereText(task: string, { agent, machine, isHeld }: Whereabouts): string {
  const who = oneLine(`${agent} ${isHeld ? 'is working' : 'worked'} on '${task}' on ${machine}`);
  return `${who}. Its words stay there, unless a run with --share-logs shares the end of each attempt.`;
}

export function restText(task: Task): string {
  const stage = stageOf(task);
  const standing = { landed: 'has landed', review: 'waits for a review', 'pull-request': 'waits for its pull request' };
  return `\n'${task.name}' ${standing[stage as keyof typeof standing] ?? `is ${stage ?? task.state}`}.`;
}
