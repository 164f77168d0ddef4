// Runs commands in one of our checkouts, unattended, and judges each as the rules judge evidence.
import { join } from 'node:path';
import { HandoffError, refused } from '../errors.js';
import type { CommandLine, CommandRun } from '../generated/types.js';
import type { Environment } from '../git/git.js';
import type { RunRequest, RunResult } from '../launcher/run-command.js';
import type { Context } from '../ledger/context.js';
import { shortfall } from '../model/rules/evidence.js';
import { runUnder, type SandboxTerms } from '../sandbox/confine.js';
import { listOf } from '../views/text.js';
import { observe } from '../workspace/observe.js';
import { localWords } from '../workspace/portable.js';
import { IN_CHECK } from './check-turn.js';
import type { Checkout } from './checkout.js';
import { type CommandLogging, withCommandLog } from './command-log.js';

/** One run of a command. Its output is stored only if the ledger is to name it, which most runs of a bisection are not. */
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
  /** Each command gets a sandbox on these terms. Without them it is not confined. */
  sandbox: SandboxTerms | undefined;
  /** Says whose logs get a command's output, if anyone's. */
  loggingOf?(command: CommandLine): CommandLogging | undefined;
  /** More variables for the commands. */
  env?: Environment;
  /** Wraps each command's run, with no look of ours at the files in between. */
  around?(run: () => Promise<RunResult>): Promise<RunResult>;
}

/** Stops at the first command that fails, or that leaves other files than `tree`, by default those that it found. */
export async function runChecks(
  context: Context,
  checkout: Checkout,
  commands: CommandLine[],
  options: RunningOptions,
  tree?: string,
): Promise<Failure | undefined> {
  if (commands.length === 0) return undefined;
  const there = { ...context, repository: checkout.repository };
  let workspace = await observe(there);
  const expected = tree ?? workspace.fingerprint.content;
  for (const command of commands) {
    options.onStart(command);
    const before = workspace.fingerprint;
    const start = (): Promise<RunResult> =>
      withCommandLog(context, command, options.loggingOf?.(command), (onOutput) =>
        run(context, checkout, command, options, onOutput),
      );
    const result = await (options.around?.(start) ?? start());
    workspace = await observe(there);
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
  context: Context,
  checkout: Checkout,
  command: CommandLine,
  { signal, timeoutMs, env, sandbox }: RunningOptions,
  onOutput: RunRequest['onOutput'],
): Promise<RunResult> {
  const { repository, home } = context;
  const request = {
    words: localWords(home, command),
    cwd: join(checkout.path, command.folder),
    env: { ...repository.git.env, ...env, [IN_CHECK]: '1' },
    unattended: checkout.main,
    signal,
    timeoutMs,
    onOutput,
  };
  const result = await runUnder(context, checkout.repository, sandbox, request).catch((error: unknown): RunResult => {
    // A change can delete the program or its folder. A shell would say so and exit 127.
    if (!(error instanceof HandoffError && error.code === 'cannot-run')) throw error;
    const output = Buffer.from(`${error.message}\n`);
    onOutput?.(output);
    return { exitStatus: 127, signal: null, interruption: null, durationMs: 0, output };
  });
  assertNotStopped(signal);
  return result;
}
