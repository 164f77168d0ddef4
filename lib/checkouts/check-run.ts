// Runs commands in a worktree, and judges each as the rules judge evidence.
import { join } from 'node:path';
import { HandoffError, refused } from '../errors.js';
import type { CommandLine, CommandRun } from '../generated/types.js';
import { type RunRequest, type RunResult, runCommand } from '../launcher/run-command.js';
import type { Context } from '../ledger/context.js';
import { shortfall } from '../model/rules/evidence.js';
import { listOf } from '../views/text.js';
import { observe } from '../workspace/observe.js';
import { localWords } from '../workspace/portable.js';

/** A run whose output is not stored yet. Most runs of a bisection are never recorded. */
export interface Check extends Omit<CommandRun, 'report'> {
  output: Buffer;
}

export interface Failure {
  check: Check;
  /** Completes a sentence that starts with the command. */
  how: string;
  isSetup: boolean;
}

export interface RunningOptions extends Pick<RunRequest, 'signal' | 'timeoutMs'> {
  onStart(command: CommandLine): void;
  onEnd?(check: Check, passed: boolean): void;
}

/** Stops at the first command that fails, or that leaves other files than `tree`, by default those that it found. */
export async function runChecks(
  context: Context,
  commands: CommandLine[],
  options: RunningOptions,
  tree?: string,
): Promise<Failure | undefined> {
  let workspace = await observe(context);
  const expected = tree ?? workspace.fingerprint.content;
  for (const command of commands) {
    options.onStart(command);
    const before = workspace.fingerprint;
    const result = await run(context, command, options);
    workspace = await observe(context);
    const check: Check = { kind: 'command', command, ...result, before, after: workspace.fingerprint };
    const why = shortfall(check, expected);
    options.onEnd?.(check, !why);
    if (!why) continue;
    const paths = listOf(workspace.changes.map(({ path }) => path));
    const left = `left other files than the commit's${paths && ` (${paths}), which git must ignore`}`;
    const failed = result.interruption === 'timeout' ? 'ran out of time' : 'failed';
    return { check, how: why === 'failed' ? failed : left, isSetup: false };
  }
  return undefined;
}

export function assertNotStopped(signal: AbortSignal | undefined): void {
  if (signal?.aborted)
    throw refused('interrupted', 'the landing was interrupted', { hint: "run 'git handoff land' again" });
}

async function run(
  { repository, home }: Context,
  command: CommandLine,
  { signal, timeoutMs }: RunningOptions,
): Promise<RunResult> {
  const cwd = join(repository.root as string, command.folder);
  const request = { words: localWords(home, command), cwd, env: repository.git.env, signal, timeoutMs };
  const result = await runCommand(request).catch((error: unknown): RunResult => {
    // A change can delete the program or its folder. A shell would say so and exit 127.
    if (!(error instanceof HandoffError && error.code === 'cannot-run')) throw error;
    const output = Buffer.from(`${error.message}\n`);
    return { exitStatus: 127, signal: null, interruption: null, durationMs: 0, output };
  });
  assertNotStopped(signal);
  return result;
}
