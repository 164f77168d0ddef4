// Runs a command for `capture`, passing its output on as it comes and keeping the exact bytes.
import { type ChildProcess, execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { invalid } from '../errors.js';
import type { CommandRun } from '../generated/types.js';
import type { Environment } from '../git/git.js';
import { LIMITS } from '../limits.js';
import { descendantsOf, KILL_AFTER_MS, killAll, signalTree } from './process-tree.js';
import { startWatchdog, type Watchdog } from './watchdog.js';

export interface RunRequest {
  words: string[];
  cwd: string;
  env: Environment;
  timeoutMs?: number;
  /** If it throws, as on a full disk, the command is stopped and the run is incomplete. */
  onOutput?: (chunk: Buffer) => void;
  /** Stops the command. Its reason, if it names a signal, is the signal to send. */
  signal?: AbortSignal;
}

export type RunResult = Pick<CommandRun, 'exitStatus' | 'signal' | 'interruption' | 'durationMs'> & { output: Buffer };

// A server that the command left running may hold the pipe open for good.
const DRAIN_MS = 1000;

/** Whatever cuts the run short, even a kill of this process, also ends the command and all that it started. */
export async function runCommand(request: RunRequest): Promise<RunResult> {
  const watchdog = startWatchdog();
  try {
    return await runWatched(request, watchdog);
  } finally {
    watchdog.dismiss();
  }
}

async function runWatched(request: RunRequest, watchdog: Watchdog): Promise<RunResult> {
  const { words, timeoutMs, onOutput, signal } = request;
  const started = performance.now();
  const { child, streams } = start(request, watchdog);
  const chunks: Buffer[] = [];
  let size = 0;
  let interruption: RunResult['interruption'] = null;
  const timers: NodeJS.Timeout[] = [];
  let descendants: number[] = [];
  const kill = (): void => {
    killAll([...descendants, ...descendantsOf(child)]);
    signalTree(child, 'SIGKILL');
  };
  const stop = (why: NonNullable<RunResult['interruption']>, name: NodeJS.Signals = 'SIGTERM'): void => {
    if (interruption) return;
    interruption = why;
    // Listed first, as a process in a group of its own cannot be traced once its parent has ended.
    descendants = descendantsOf(child);
    signalTree(child, name);
    timers.push(setTimeout(kill, KILL_AFTER_MS));
  };
  const abort = (): void => stop('interrupted', /^SIG[A-Z]+$/.test(signal?.reason) ? signal?.reason : 'SIGTERM');
  const passOn = (chunk: Buffer): void => {
    try {
      onOutput?.(chunk);
    } catch {
      stop('incomplete');
    }
  };
  const closed = streams.map((stream) => {
    stream.on('data', (chunk: Buffer) => {
      const kept = chunk.subarray(0, LIMITS.report - size);
      size += kept.length;
      if (kept.length > 0) {
        chunks.push(kept);
        passOn(kept);
      }
      if (kept.length < chunk.length) stop('overflow');
    });
    stream.on('error', () => stop('incomplete'));
    return new Promise((resolve) => stream.on('close', resolve));
  });
  if (timeoutMs !== undefined) timers.push(setTimeout(() => stop('timeout'), timeoutMs));
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  try {
    const { exitStatus, endedBy } = await exitOf(child, words);
    const durationMs = Math.round(performance.now() - started);
    if (interruption) kill();
    for (const timer of timers) clearTimeout(timer);
    // The immediate lets the event loop read once more, however long a slow reader of our own output held it up.
    const drained = new Promise((resolve) => timers.push(setTimeout(() => setImmediate(resolve), DRAIN_MS)));
    const wasStopped = interruption !== null;
    await Promise.race([Promise.all(closed), drained]);
    if (interruption && !wasStopped) kill();
    return { exitStatus, signal: endedBy, interruption, durationMs, output: Buffer.concat(chunks) };
  } finally {
    for (const timer of timers) clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
    for (const stream of streams) stream.destroy();
  }
}

function exitOf(
  child: ChildProcess,
  [program]: string[],
): Promise<{ exitStatus: number | null; endedBy: string | null }> {
  return new Promise((resolve, reject) => {
    child.on('exit', (exitStatus, endedBy) => resolve({ exitStatus, endedBy }));
    child.on('error', (cause: NodeJS.ErrnoException) => {
      const why = cause.code === 'ENOENT' ? 'no such program' : cause.code;
      const hint = "give the program and each argument as separate words after '--', or use: sh -c 'LINE'";
      reject(invalid('cannot-run', `cannot run '${program}': ${why}`, { cause, hint }));
    });
  });
}

/**
 * Both outputs share one real pipe, so the report has them in the order that a terminal would show, and the command
 * can open /dev/stderr, which Node's own socket pairs do not allow. Windows has no such pipe, and gets two.
 */
function start(
  { words: [program = '', ...args], cwd, env }: RunRequest,
  watchdog: Watchdog,
): { child: ChildProcess; streams: Readable[] } {
  if (process.platform === 'win32') {
    const child = spawn(program, args, { cwd, env, stdio: ['inherit', 'pipe', 'pipe'] });
    return { child, streams: [child.stdout as Readable, child.stderr as Readable] };
  }
  const folder = mkdtempSync(join(tmpdir(), 'git-handoff-'));
  try {
    const path = join(folder, 'output');
    // With a pipe for its input, Codex's sandbox refuses the call.
    execFileSync('mkfifo', [path], { stdio: ['ignore', 'ignore', 'inherit'] });
    const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    // Its own process group, so that a timeout can end all that it started.
    const child = spawn(program, args, { cwd, env, stdio: ['inherit', writer, writer], detached: true });
    watchdog.watch(child);
    closeSync(writer);
    return { child, streams: [new Socket({ fd: reader, readable: true, writable: false })] };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
