// Starts one of a run's agents, shows what it does, and records what it used.

import { join } from 'node:path';
import type { AgentRequest, AgentRun } from '../agents/runners/run-agent.js';
import { type SessionRequest, startAgent } from '../agents/runners/session.js';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { AgentEnding, AgentRole } from '../generated/types.js';
import type { Environment } from '../git/git.js';
import type { Context } from '../ledger/context.js';
import { readFrom } from '../ledger/logs/read.js';
import { LogWriter } from '../ledger/logs/writer.js';
import { unpricedText } from '../views/cost-text.js';
import { clockTime, dollars, oneLine } from '../views/text.js';
import { activityText, closeLog, maskFor } from './agent-log.js';
import { confineAgent, type Ending, type Placement } from './confine-agent.js';
import { hasCostCap } from './cost/cost-notes.js';
import { endingOf, type KeepStart, UsageRecord } from './cost/usage-record.js';
import { type Job, logsOf, type Run, show } from './job.js';
import type { Member } from './roster.js';
import { shareLog } from './share-log.js';

type StartRequest = Pick<SessionRequest, 'prompt' | 'freshPrompt' | 'assignment' | 'resume' | 'access'> &
  Pick<AgentRequest, 'onActivity'> &
  Pick<Placement, 'task' | 'network'> & {
    /** The ledger does not have the task yet, so the caller keeps the start, and stores it with the task. */
    keepStart?: KeepStart;
    /** What it is started as, if not as what its seat in the roster says. */
    role?: AgentRole;
  };

/** The parts of a run that starting an agent needs. `plan` has them too. */
export type Starter = Pick<Run, 'context' | 'settings' | 'roster' | 'env' | 'logs' | 'signal' | 'tell'>;

/** In a task's logs: what the last worker that failed said of it. */
const LAST_FAILURE = 'last-failure';
/** So much of the end of an agent's standard error is searched for what the sandbox has denied it. */
const EXPLAINED_LENGTH = 20_000;
/** An agent that runs out of money has not failed at its task, so it counts as interrupted, and no attempt is charged. */
const OUT_OF_BUDGET = { outcome: 'killed', stopped: 'interrupted', summary: 'it spent what it was granted' } as const;

export function variablesOf({ env }: Starter, { name, slot }: Job): Environment {
  return { ...env, GIT_HANDOFF_TASK: name, GIT_HANDOFF_SLOT: String(slot) };
}

/** Whether another task would have fared no better with this agent. */
export function isUnavailable({ outcome }: AgentRun): boolean {
  return outcome === 'usage-limit' || outcome === 'outage' || outcome === 'not-logged-in';
}

/**
 * The result's `text` is a finished agent's reply, with no value of a secret variable in it. For any other ending it is our
 * own account, since what a failing program prints may hold anything, and stays in this clone.
 */
export async function start(
  run: Starter,
  job: Job,
  member: Member,
  there: Context,
  { task, network, onActivity, keepStart, role = member.role, ...request }: StartRequest,
): Promise<AgentRun> {
  const { timeoutMs, silenceMs } = run.settings;
  const { env } = there.repository.git;
  const subject = { task: job.name, kind: role, agent: member.name, attempt: job.attempt, command: null };
  const log = new LogWriter(run.context.repository, subject, maskFor(env));
  const logs = log.folder;
  const signal = AbortSignal.any([run.signal, job.stop.signal]);
  const record = new UsageRecord(
    run.context,
    keepStart ?? task,
    {
      role,
      agent: member.name,
      log: log.id,
    },
    { folder: log.folder, earlier: request.resume?.usage ?? null },
  );
  const grantUsd = 'grantUsd' in job.planned ? job.planned.grantUsd : undefined;
  show(job, 'starting');
  const ending = await confineAgent(
    run,
    { runner: member.runner, role, task, there, network, logs, signal },
    async (sandbox, state) => {
      log.mask = maskFor(env, state);
      log.worktree = there.repository.root as string;
      const session = startAgent(there, member.runner, {
        ...request,
        ...sandbox,
        isLive: job.steering !== undefined,
        folder: logs,
        log,
        timeoutMs,
        silenceMs,
        budgetUsd: grantUsd,
        cwd: there.repository.root as string,
        env: { ...variablesOf(run, job), GIT_HANDOFF_ROLE: role },
        unattended: run.context.repository,
        signal,
      });
      job.steering?.attach(session);
      session.on('activity', (activity) => {
        job.costUsd = activity.usage?.costUsd ?? 0;
        if (grantUsd !== undefined && job.costUsd > grantUsd) job.overspentAt ??= Date.now();
        record.update(activity.usage);
        show(job, log.mask(activityText(activity)));
        onActivity?.(activity);
      });
      session.on('queued', () => log.add('remark', "A person's word is on its way, and comes with its next request."));
      session.on('delivered', (messages) => log.add('remark', `It is told: ${messages.join('\n')}`));
      const result = await session.result;
      record.update(result.usage);
      const hints = sandbox.confinement?.explain(
        `${readFrom(join(logs, 'stderr'), -EXPLAINED_LENGTH)}\n${result.text}`,
      );
      for (const hint of hints ?? []) run.tell(job.name, log.mask(hint));
      return result;
    },
  ).catch(async (error: unknown) => {
    log.close('it could not be run');
    await settle(run, job, record, 'failed');
    throw error;
  });
  const isOutOfBudget = hasRunOut(ending.result, grantUsd);
  const result = { ...withLostRaceExcused(ending), ...(isOutOfBudget && OUT_OF_BUDGET) };
  closeLog(run.context.repository, log, result);
  const text = log.mask(result.text);
  const until = run.roster.record(member, result, Date.now());
  await settle(run, job, record, isOutOfBudget ? 'out-of-budget' : endingOf(result));
  if (isOutOfBudget)
    run.tell(job.name, `${member.name} has spent the ${dollars(grantUsd ?? 0)} that it was granted; its work is kept`);
  if (run.settings.shareLogs && !keepStart) await shareLog(run, task, log.id);
  const why = oneLine(text, 200);
  if (until === Number.POSITIVE_INFINITY) run.tell(null, `${member.name} cannot be used any more: ${why}`);
  else if (until) run.tell(null, `${member.name} rests until ${clockTime(until)}: ${why}`);
  else if (result.outcome === 'failed') run.tell(job.name, `${member.name} failed: ${why}`);
  if (result.outcome === 'finished') return { ...result, text };
  if (request.assignment && ['failed', 'killed'].includes(result.outcome) && result.stopped !== 'interrupted')
    savePrivateFile(join(logsOf(run, job.name), LAST_FAILURE), text === result.summary ? '' : text, { durable: false });
  return { ...result, text: result.summary, message: log.mask(result.message) };
}

function hasRunOut({ outcome, usage }: AgentRun, grantUsd = Number.POSITIVE_INFINITY): boolean {
  return (outcome === 'failed' || outcome === 'killed') && (usage?.costUsd ?? 0) >= grantUsd;
}

/** Moves the cost from the job to the run's total and to the ledger, and frees the rest of the grant. */
async function settle(run: Starter, job: Job, record: UsageRecord, ending: AgentEnding): Promise<void> {
  const { spending } = run.roster;
  const { role, agent } = record.usage;
  const wasUnknown = spending.expectedOf(role, agent) === null;
  spending.add({ ...record.usage, ending });
  job.costUsd = 0;
  job.hasEndedAgent = true;
  job.overspentAt = undefined;
  if (wasUnknown && spending.expectedOf(role, agent) === 0 && hasCostCap(run.settings))
    run.tell(null, unpricedText(agent));
  await record.close(ending);
}

/** Of two slots that refresh one login at the same moment, one is refused. The login is good all the same. */
function withLostRaceExcused({ result, login }: Ending<AgentRun>): AgentRun {
  return result.outcome === 'not-logged-in' && login?.wasOvertaken ? { ...result, outcome: 'outage' } : result;
}

/** What the last worker that crashed on this task in this clone said, for the next one's brief. */
export function lastFailureOf(run: Run, job: Job): string | null {
  return readFileIfPresent(join(logsOf(run, job.name), LAST_FAILURE))?.toString() || null;
}
