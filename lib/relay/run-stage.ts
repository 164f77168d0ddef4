// Runs an agent on a stage, at most once. The intent and the receipt are on disk before the agent starts.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { runnerFor } from '../agents/runners/choose.js';
import { assertReady } from '../agents/runners/readiness.js';
import { type AgentRun, runAgent } from '../agents/runners/run-agent.js';
import { readOutput } from '../agents/runners/supervise.js';
import { HandoffError } from '../errors.js';
import type { StageEffect, StageResult, StageRun } from '../generated/types.js';
import { requireWorktree } from '../git/repository.js';
import type { Context } from '../ledger/context.js';
import { dropIntent, saveIntent } from '../ledger/intents.js';
import type { DecisionInput } from '../ledger/transaction.js';
import { missingCheckpoint } from './checkpoint-files.js';
import { doubtIn, readAnswer } from './closing-line.js';
import { ownStep, planStage } from './plan.js';
import { cancelRun, outputFolder, pendingRun, reserveRun, unfinishedRun, updateRun } from './runs.js';
import type { Seat } from './seat.js';

export interface RunHooks {
  /** Ends the agent. The stage is then unknown, which stops the relay. */
  signal?: AbortSignal;
  /** Called just before the agent starts. */
  onStart?: (run: StageRun) => void;
}

export type FinishedRun = StageRun & { result: StageResult };

/** What a stage's result is made from. */
export type StageEnding = Pick<AgentRun, 'outcome' | 'text' | 'session' | 'requests'>;

/**
 * The only runners that a stored receipt can name. Any other is stored as 'command', and gets its checkpoint in the
 * prompt.
 */
const NAMED_IN_RECEIPTS = ['claude', 'codex', 'pi'] as const;

export function newInvocation(): string {
  return randomBytes(16).toString('hex');
}

export function notesPath(seat: Seat, invocation: string): string {
  return join(outputFolder(seat, invocation), 'notes');
}

export async function runStage(
  context: Context,
  input: DecisionInput,
  seat: Seat,
  hooks: RunHooks,
): Promise<FinishedRun> {
  const { repository } = context;
  const { caller, operation, time } = input;
  const cwd = requireWorktree(repository);
  const runner = runnerFor(repository, seat.principal);
  const { prompt, restores } = planStage(context, input.board, seat, runner);
  assertReady(runner, cwd, repository.git.env);

  const invocation = newInvocation();
  const run: StageRun = {
    format: 1,
    stage: ownStep(seat).id,
    invocation,
    operation,
    runner: NAMED_IN_RECEIPTS.find((kind) => kind === runner.kind) ?? 'command',
    pid: process.pid,
    startedAt: context.now().toISOString(),
    restored: restores,
    result: null,
  };
  const effect = { kind: 'stage', relay: seat.name, index: seat.relay.stages.length, invocation } satisfies StageEffect;
  const intent = saveIntent(repository, {
    operation,
    key: caller.key,
    agent: caller.agent,
    verb: 'relay next',
    time,
    effect,
  });
  if (!reserveRun(seat, run)) {
    dropIntent(repository, intent);
    throw unfinishedRun(seat, pendingRun(seat) ?? run, context.now());
  }
  const giveBack = (): void => {
    cancelRun(seat, run);
    dropIntent(repository, intent);
  };

  hooks.onStart?.(run);
  const { max_rounds: maxRequests, timeout } = seat.relay.definition;
  const agentRun = await runAgent(runner, repository.git.env, {
    cwd,
    prompt,
    folder: outputFolder(seat, invocation),
    access: runner.relayTools ? 'write' : 'none',
    fork: restores?.session ?? undefined,
    maxRequests,
    timeoutMs: timeout * 1000,
    signal: hooks.signal,
    env: { GIT_HANDOFF_RELAY: seat.name, GIT_HANDOFF_STAGE: run.stage, GIT_HANDOFF_NOTES: notesPath(seat, invocation) },
  }).catch((error: unknown) => {
    if (error instanceof HandoffError && error.code === 'cannot-run') giveBack();
    throw error;
  });
  if (agentRun.outcome === 'lost-session') {
    giveBack();
    throw missingCheckpoint(seat, `${runner.kind} no longer has the session that its checkpoint names`);
  }
  const cutShort = agentRun.outcome === 'killed' && runner.kind === 'command';
  const whole = cutShort ? wholeReplyIn(readOutput(outputFolder(seat, invocation), 'stdout') ?? '') : undefined;
  const finished = { ...run, result: toResult(whole ?? agentRun) };
  updateRun(seat, finished);
  return finished;
}

/** With no exit status to go by, the user's own program has replied only if it printed its closing line. */
export function wholeReplyIn(output: string): StageEnding | undefined {
  return readAnswer(output).disposition && { outcome: 'finished', text: output, session: null, requests: null };
}

/** What a program said about its failure may hold paths or keys, so the peer is told only that it failed. */
export function toResult({ outcome, text, session, requests }: StageEnding): StageResult {
  const common = { session, requests };
  if (outcome === 'killed')
    return { ...common, disposition: 'unknown', text: 'The agent was ended before it gave a reply.', detail: text };
  const { text: reply, disposition: stated } = readAnswer(text);
  const disposition = stated ?? 'complete';
  if (outcome === 'finished' && (reply !== '' || disposition !== 'complete')) {
    const doubt = stated ? undefined : doubtIn(reply);
    return { ...common, disposition, text: reply, detail: null, ...(doubt && { doubt }) };
  }
  const detail = outcome === 'finished' ? 'its reply was empty' : text.toWellFormed();
  return { ...common, disposition: 'failure', text: 'The agent failed, and gave no reply.', detail };
}
