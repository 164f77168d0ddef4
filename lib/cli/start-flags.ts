// What `move` and `delegate` share: starting the receiver, and saying what came of it.
import type { InferredOptionTypes } from 'yargs';
import type { Starter } from '../actions/worktrees/start.js';
import { invalid } from '../errors.js';
import type { DelegateReply, RunnerRun } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { DAY } from '../limits.js';
import { shellLine } from '../model/command-line.js';
import { recoverLine } from '../views/prime-text.js';
import { describeStanding } from '../views/task-text.js';
import { lines, quoted } from '../views/text.js';
import type { Outcome } from './command.js';
import { duration, text, toggle } from './flags.js';
import type { Invocation } from './invocation.js';
import { taskOutcome } from './task-outcome.js';

export const START_FLAGS = {
  to: text('The only agent that may resume it'),
  start: toggle("Start that agent's runner, or else your own, and wait for it to end"),
  timeout: duration('With --start, end the runner after this long'),
};

const ENDINGS: Record<RunnerRun['outcome'], { words: string; exit: Outcome['exit'] }> = {
  replied: { words: 'ran to its end', exit: 0 },
  failed: { words: 'failed', exit: 1 },
  killed: { words: 'was stopped', exit: 1 },
  'not-started': { words: 'was not started', exit: 3 },
  unknown: { words: 'may still be running, or may have been killed', exit: 7 },
};

const CAUSES: Record<NonNullable<RunnerRun['cause']>, string> = {
  'usage-limit': 'hit its usage limit',
  outage: 'could not reach its model',
  'not-logged-in': 'is not logged in',
};

export async function starterFrom(
  { start, to, timeout: timeoutMs }: InferredOptionTypes<typeof START_FLAGS>,
  context: Context,
  invocation: Invocation,
): Promise<Starter | undefined> {
  if (timeoutMs !== undefined && !(start && timeoutMs > 0 && timeoutMs <= 7 * DAY))
    throw invalid('usage', '--timeout needs --start, and must be more than zero and within the limit of 7 days');
  if (!start) return undefined;
  const { starterFor } = await import('../agents/starter.js');
  const agent = to ?? context.agent;
  const stop = new AbortController();
  const onStart = (cwd: string): void => {
    invocation.interruptions(stop);
    if (!invocation.output.json) invocation.output.tell(`Starting ${agent} in ${cwd}`);
  };
  return starterFor(context, agent, { timeoutMs, signal: stop.signal, onStart });
}

/** `folder` is where the receiver is to work, unless that is here. */
export function offerOutcome(data: DelegateReply, headline: string, folder: string | null = null): Outcome {
  const { run, task } = data;
  const there = (line: string): string => `  ${folder === null ? '' : `${shellLine(['cd', folder])} && `}${line}`;
  const waiting = task.state === 'waiting' && `To take it up:\n${there(data.start)}`;
  if (!run) return taskOutcome(data, headline, waiting);
  const { words, exit } = ENDINGS[run.outcome];
  const ending = `${run.cause ? CAUSES[run.cause] : words}${run.resetsAt ? `, which resets at ${run.resetsAt}` : ''}`;
  const recover = recoverLine(task.id, run.agent);
  const report = lines(
    data.receipt.replayed ? `Operation '${data.receipt.operation}' had already happened.` : headline,
    `${run.agent} ${run.replayed ? 'had been started before, and ' : ''}${ending}.`,
    run.text ? quoted(run.text.trimEnd(), '  ') : null,
    `'${task.id}' is now ${describeStanding(task, new Date())}.`,
    waiting,
    task.claim?.agent === run.agent && `If ${run.agent} has stopped, hand its work on with:\n${there(recover)}`,
  );
  return { data, text: report, exit };
}
