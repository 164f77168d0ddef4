import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../git/git.js';
import { withScratchFolder } from '../../git/scratch.js';
import type { Context } from '../../ledger/context.js';
import { formatBytes, LIMITS } from '../../limits.js';
import { formatDuration } from '../../views/text.js';
import { environmentFor } from './environment.js';
import type { Runner, Transcript, Turn } from './runner.js';
import { type Ending, readOutput, type Supervision, supervise } from './supervise.js';

export interface AgentRequest extends Turn, Pick<Supervision, 'cwd' | 'prompt' | 'timeoutMs' | 'signal'> {
  /** Variables for this run, besides those that it inherits. */
  env?: Environment;
}

export interface AgentRun extends Pick<Transcript, 'session' | 'requests'> {
  /** `killed` means that it was ended before it said how its turn went. `lost-session` means that it did nothing. */
  outcome: 'replied' | 'failed' | 'killed' | 'lost-session';
  /** The final reply, or else why there is none. The reason may quote the program, and so hold paths. */
  text: string;
  exitStatus: number | null;
}

/** Runs an agent once, and never again by itself. Throws only if it could not be started. */
export async function runAgent(runner: Runner, parentEnv: Environment, request: AgentRequest): Promise<AgentRun> {
  const { driver } = runner;
  const output = (): string => readOutput(request.folder, 'stdout') ?? '';
  const ending = await supervise({
    ...request,
    words: [...runner.command, ...driver.argsFor(request, runner.args)],
    env: { ...environmentFor(runner, parentEnv), ...driver.envFor?.(request), ...request.env },
    hasOverrun: request.maxRequests ? (): boolean => driver.read(output(), request).overrun !== undefined : undefined,
  });
  const printed = ending.stopped === 'overflow' ? '' : output();
  const transcript = driver.read(printed, request);
  if (runner.kind === 'command' && ending.exitStatus === 0 && !ending.stopped) transcript.result = { reply: printed };
  const { session, requests } = transcript;
  return { session, requests, exitStatus: ending.exitStatus, ...conclude(runner, request, transcript, ending) };
}

/**
 * Starts an agent on a prompt in a folder, with its tools, and waits for it. Call `assertReady` first, before anything
 * is written for it.
 */
export function startAgent(
  { repository }: Context,
  runner: Runner,
  request: Pick<AgentRequest, 'cwd' | 'prompt' | 'timeoutMs' | 'signal' | 'env'>,
): Promise<AgentRun> {
  // Enough for `git handoff` to write from inside a sandbox, without opening the repository's hooks or config.
  const writable = ['objects', 'handoff', 'refs/handoff', 'refs/handoff-local', 'refs/handoff-remotes', 'refs/notes']
    .map((name) => join(repository.commonDir, name))
    .filter((path) => existsSync(path));
  return withScratchFolder((folder) =>
    runAgent(runner, repository.git.env, { ...request, tools: true, writable, folder }),
  );
}

function conclude(
  { driver }: Runner,
  { folder, fork, timeoutMs = 0 }: AgentRequest,
  { result, overrun }: Transcript,
  { stopped, signal, exitStatus }: Ending,
): Pick<AgentRun, 'outcome' | 'text'> {
  if (overrun) return { outcome: 'failed', text: overrun };
  if (result && 'reply' in result) return { outcome: 'replied', text: result.reply };
  if (stopped === 'overflow') return { outcome: 'failed', text: `it printed more than ${formatBytes(LIMITS.report)}` };
  if (stopped === 'timeout') return { outcome: 'killed', text: `it timed out after ${formatDuration(timeoutMs)}` };
  if (stopped || signal) return { outcome: 'killed', text: stopped ? 'it was interrupted' : `${signal} ended it` };
  const complaint = (readOutput(folder, 'stderr') ?? '').trim().slice(-2000);
  const text = result?.error ?? `it exited with status ${exitStatus}${complaint ? `: ${complaint}` : ', and no reply'}`;
  return { outcome: fork && driver.lostSession?.test(`${text}\n${complaint}`) ? 'lost-session' : 'failed', text };
}
