// Starts one of a run's agents, shows what it does, and records what it used.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentRun, type StartRequest, startAgent } from '../agents/runners/run-agent.js';
import type { Environment } from '../git/git.js';
import type { Context } from '../ledger/context.js';
import { clockTime, oneLine } from '../views/text.js';
import { type Job, type Run, show } from './job.js';
import type { Member } from './roster.js';

export function variablesOf({ env }: Run, { name, slot }: Job): Environment {
  return { ...env, GIT_HANDOFF_TASK: name, GIT_HANDOFF_SLOT: String(slot) };
}

/** Whether another task would have fared no better with this agent. */
export function isUnavailable({ outcome }: AgentRun): boolean {
  return outcome === 'usage-limit' || outcome === 'outage' || outcome === 'not-logged-in';
}

export async function start(
  run: Run,
  job: Job,
  member: Member,
  there: Context,
  request: Pick<StartRequest, 'prompt' | 'assignment' | 'resume' | 'access' | 'onActivity'>,
): Promise<AgentRun> {
  const { timeoutMs, silenceMs } = run.settings;
  const taskLogs = join(run.logs, job.name.replaceAll('.', '-'));
  mkdirSync(taskLogs, { recursive: true, mode: 0o700 });
  const time = there
    .now()
    .toISOString()
    .replace(/\.\d+|[-:]/g, '');
  const folder = mkdtempSync(join(taskLogs, `${time}-${member.name.replace(/\W/g, '-')}-`));
  show(job, 'starting');
  const result = await startAgent(there, member.runner, {
    ...request,
    ...{ folder, timeoutMs, silenceMs },
    cwd: there.repository.root as string,
    env: variablesOf(run, job),
    signal: AbortSignal.any([run.signal, job.stop.signal]),
    onActivity(activity) {
      job.costUsd = activity.usage?.costUsd ?? 0;
      show(
        job,
        activity.trouble?.message ?? activity.tool ?? (activity.message.trim().split('\n').at(-1) || 'working'),
      );
      request.onActivity?.(activity);
    },
  });
  job.costUsd = 0;
  const until = run.roster.record(member, result, Date.now());
  const why = oneLine(result.text, 200);
  if (until === Number.POSITIVE_INFINITY) run.tell(null, `${member.name} cannot be used any more: ${why}`);
  else if (until) run.tell(null, `${member.name} rests until ${clockTime(until)}: ${why}`);
  return result;
}
