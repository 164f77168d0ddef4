// The one place where a program of the user's is started: an agent, set-up, a check, a hook or `watch --exec`.
// Whatever cuts it short, even a kill of this process, also ends all that it started.
import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { invalid } from '../errors.js';
import type { Environment } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { Checkouts } from './checkouts.js';
import { unattendedEnvironment } from './environment.js';
import { openInput } from './pipes.js';
import { KILL_AFTER_MS, ProcessTree, withMark } from './process-tree.js';
import { unwatch, watch } from './watchdog.js';

export interface Command {
  /** The program and its arguments. No shell reads them. */
  words: string[];
  cwd: string;
  env: Environment;
}

/** An open sandbox. */
export interface Confinement {
  /** The command that runs this one inside. */
  wrap(command: Command): Command;
  /** Whether that command would die of a signal, and kill what is inside, instead of passing the signal on. */
  swallowsSignals: boolean;
  /** Lines that name the setting for each path or host that a failed program's output shows it was denied. */
  explain(output: string): string[];
}

export interface Program extends Command {
  /** All of its standard input. Without it, only a program that a person attends reads ours. A stream keeps it open. */
  input?: string | Uint8Array | Readable;
  timeoutMs?: number;
  /** Stops the program. Its reason, if it names a signal, is the signal to send. */
  signal?: AbortSignal;
  /**
   * The person's repository, for a program that `run` or `land` starts. It then has no terminal, no API key, and no variable
   * that leads into another checkout than that of `cwd`. What it leaves running is ended when it exits.
   */
  unattended?: Repository;
  /** An unattended program keeps the secrets in `env`. This is for one that needs a login, such as a pre-push hook. */
  keepsSecrets?: boolean;
  confinement?: Confinement;
}

export interface LaunchOptions {
  /** Descriptors for standard output and standard error, or `pipe` for a stream of the child's. */
  outputs: [number | 'pipe', number | 'pipe'];
  /** Ends what it leaves running, even if it is not `unattended`. */
  endsLeftovers?: boolean;
  /** The program's one word is a line for the system's shell. */
  inShell?: boolean;
}

export interface Exit<Reason> {
  exitStatus: number | null;
  signal: string | null;
  /** Why we ended it, if we did. */
  stopped: Reason | 'timeout' | 'interrupted' | null;
  durationMs: number;
}

export interface Launched<Reason> {
  child: ChildProcess;
  /** Signals it, and kills it two seconds later with all that it started. Only the first reason counts. */
  stop(reason: Reason, signal?: NodeJS.Signals): void;
  /** Resolves once it has exited, and all that must end with it is gone. Rejects with `cannot-run` if it never started. */
  exited: Promise<Exit<Reason>>;
  /** Kills what a program that has exited left running. */
  endLeftovers(): Promise<void>;
}

export function launch<Reason extends string = never>(program: Program, options: LaunchOptions): Launched<Reason> {
  const { timeoutMs, signal, unattended, confinement } = program;
  const mark = randomUUID();
  const checkouts = unattended && new Checkouts(unattended, program.cwd);
  const env = checkouts ? unattendedEnvironment(program.env, checkouts, program) : program.env;
  const started = performance.now();
  const command = { words: program.words, cwd: program.cwd, env };
  const child = spawnWatched({ ...program, ...(confinement?.wrap(command) ?? command) }, options, mark);
  const tree = child.pid === undefined ? undefined : new ProcessTree(child.pid, mark, checkouts?.exclusive);

  let stopped: Exit<Reason>['stopped'] = null;
  let killAt: number | undefined;
  const timers: NodeJS.Timeout[] = [];
  const stop = (reason: NonNullable<typeof stopped>, name: NodeJS.Signals = 'SIGTERM'): void => {
    if (stopped || child.exitCode !== null || child.signalCode !== null) return;
    stopped = reason;
    killAt = performance.now() + (name === 'SIGKILL' ? 0 : KILL_AFTER_MS);
    tree?.signal(name, { sparesRoot: confinement?.swallowsSignals });
    timers.push(setTimeout(() => tree?.signal('SIGKILL'), KILL_AFTER_MS));
  };
  const abort = (): void => stop('interrupted', /^SIG[A-Z]+$/.test(signal?.reason) ? signal?.reason : 'SIGTERM');
  if (timeoutMs !== undefined) timers.push(setTimeout(() => stop('timeout'), Math.min(timeoutMs, LONGEST_TIMER_MS)));
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();

  const untilGone = async (): Promise<Exit<Reason>> => {
    try {
      await once(child, 'exit');
    } catch (cause) {
      throw cannotRun(program, cause as NodeJS.ErrnoException);
    } finally {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
    const durationMs = Math.round(performance.now() - started);
    if (killAt !== undefined) await tree?.endRest(killAt - performance.now());
    else if (unattended || options.endsLeftovers) await tree?.endRest(KILL_AFTER_MS);
    return { exitStatus: child.exitCode, signal: child.signalCode, stopped, durationMs };
  };
  return {
    child,
    stop,
    exited: untilGone().finally(() => unwatch(mark)),
    endLeftovers: async () => tree?.endRest(0),
  };
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function spawnWatched(program: Program, { outputs, inShell }: LaunchOptions, mark: string): ChildProcess {
  const { words, cwd, env, input, unattended } = program;
  const [file = '', ...args] = words;
  const inputFile = input === undefined || input instanceof Readable ? undefined : openInput(input);
  const otherInput = unattended ? 'ignore' : 'inherit';
  watch(mark);
  try {
    const child = spawn(file, args, {
      cwd,
      env: withMark(env, mark),
      shell: inShell,
      stdio: [input instanceof Readable ? 'pipe' : (inputFile ?? otherInput), ...outputs],
      // In a session of its own it cannot open the terminal, and one signal reaches its whole group.
      detached: process.platform !== 'win32',
    });
    watch(mark, child.pid);
    // A program may exit without reading all of its input.
    if (input instanceof Readable && child.stdin) input.pipe(child.stdin.on('error', () => {}));
    return child;
  } catch (cause) {
    unwatch(mark);
    throw cannotRun(program, cause as NodeJS.ErrnoException);
  } finally {
    if (inputFile !== undefined) closeSync(inputFile);
  }
}

function cannotRun({ words }: Program, cause: NodeJS.ErrnoException): Error {
  const why = cause.code === 'ENOENT' ? 'no such program' : cause.code;
  const hint = "give the program and each argument as separate words after '--', or use: sh -c 'LINE'";
  return invalid('cannot-run', `cannot run '${words[0]}': ${why}`, { cause, hint });
}
