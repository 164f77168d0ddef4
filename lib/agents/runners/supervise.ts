// Runs an agent's process. Its input and output are files, so what it finished saying outlives any kill.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { refused } from '../../errors.js';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Environment } from '../../git/git.js';
import { descendantsOf, KILL_AFTER_MS, killAll, signalTree } from '../../launcher/process-tree.js';
import { startWatchdog } from '../../launcher/watchdog.js';
import { LIMITS } from '../../limits.js';

/** What a caller may ask of the supervision. */
export interface Controls {
  timeoutMs?: number;
  /** Ends the agent when it has printed nothing for this long. Most print nothing while one of their commands runs. */
  silenceMs?: number;
  /** Ends the agent. */
  signal?: AbortSignal;
  /** Except on Windows, the process leads a group of the same id. */
  onSpawn?: (pid: number) => void;
}

export interface Supervision extends Controls {
  words: string[];
  cwd: string;
  env: Environment;
  prompt: string;
  folder: string;
  /** How often the output is read. */
  pollMs: number;
  /** Each is given its stream piece by piece. */
  streams: Record<Stream, (text: string) => void>;
  /** Called whenever the output has grown. An answer ends the process. */
  afterOutput(): 'overrun' | 'trouble' | undefined;
}

export interface Ending {
  exitStatus: number | null;
  signal: string | null;
  /** Why we ended it, if we did. */
  stopped: 'timeout' | 'silence' | 'interrupted' | 'overflow' | 'overrun' | 'trouble' | null;
}

type Stream = 'stdout' | 'stderr';

/** Undefined if the process was never started. */
export function readOutput(folder: string, name: Stream): string | undefined {
  return readFileIfPresent(join(folder, name))?.toString();
}

/** Replaces the files `prompt`, `stdout` and `stderr` in the folder. */
export async function supervise(request: Supervision): Promise<Ending> {
  const { words, cwd, env, folder, prompt, streams } = request;
  const [program = '', ...args] = words;
  savePrivateFile(join(folder, 'prompt'), prompt, { durable: false });
  const [stdout, stderr] = (['stdout', 'stderr'] as const).map((name) => {
    savePrivateFile(join(folder, name), '', { durable: false });
    return openSync(join(folder, name), 'a+');
  }) as [number, number];
  const stdio = [openSync(join(folder, 'prompt'), 'r'), stdout, stderr];
  // Standard error is read first, so that a retry announced there is cleared by the answer that followed it.
  const tails = [follow(stderr, streams.stderr), follow(stdout, streams.stdout)];
  const catchUp = (): number => tails.reduce((size, tail) => size + tail(), 0);
  const watchdog = startWatchdog();
  try {
    const child = spawn(program, args, { cwd, env, stdio, detached: process.platform !== 'win32' });
    watchdog.watch(child);
    await once(child, 'spawn').catch((cause: NodeJS.ErrnoException) => {
      throw refused('cannot-run', `cannot run '${program}': ${cause.code}`, { cause });
    });
    const exited = once(child, 'exit');
    const stopped = await untilStop(request, child, catchUp).catch(async (error: unknown) => {
      await endTree(child, exited, false);
      throw error;
    });
    if (stopped) await endTree(child, exited, stopped === 'overrun');
    // What it left running in the background ends with it.
    signalTree(child, 'SIGKILL');
    const overflow = catchUp() > LIMITS.report;
    return { exitStatus: child.exitCode, signal: child.signalCode, stopped: overflow ? 'overflow' : stopped };
  } finally {
    watchdog.dismiss();
    for (const fd of stdio) closeSync(fd);
  }
}

const chunk = Buffer.allocUnsafe(64 * 1024);

/** Gives a function that passes on what the file has gained, up to the limit, and returns the bytes read so far. */
function follow(fd: number, onText: (text: string) => void): () => number {
  const decoder = new StringDecoder();
  let position = 0;
  return () => {
    while (position <= LIMITS.report) {
      const count = readSync(fd, chunk, 0, chunk.length, position);
      if (count === 0) break;
      position += count;
      onText(decoder.write(chunk.subarray(0, count)));
    }
    return position;
  };
}

async function untilStop(request: Supervision, child: ChildProcess, catchUp: () => number): Promise<Ending['stopped']> {
  const { timeoutMs = Number.POSITIVE_INFINITY, silenceMs = Number.POSITIVE_INFINITY, signal, pollMs } = request;
  const exit = new AbortController();
  child.once('exit', () => exit.abort());
  request.onSpawn?.(child.pid as number);
  const started = performance.now();
  let [seen, heardAt] = [0, started];
  while (!exit.signal.aborted) {
    if (signal?.aborted) return 'interrupted';
    const [size, now] = [catchUp(), performance.now()];
    if (size > LIMITS.report) return 'overflow';
    if (size > seen) {
      [seen, heardAt] = [size, now];
      const verdict = request.afterOutput();
      if (verdict) return verdict;
    }
    if (now - started > timeoutMs) return 'timeout';
    if (now - heardAt > silenceMs) return 'silence';
    // It rejects only to say that the process has exited.
    await sleep(pollMs, undefined, { signal: exit.signal }).catch(() => {});
  }
  return null;
}

/** Agents give each shell command a process group of its own, so the tree is listed while its root still holds it together. */
async function endTree(child: ChildProcess, exited: Promise<unknown>, atOnce: boolean): Promise<void> {
  signalTree(child, 'SIGSTOP');
  const descendants = descendantsOf(child);
  if (!atOnce) {
    signalTree(child, 'SIGTERM');
    signalTree(child, 'SIGCONT');
    await Promise.race([exited, sleep(KILL_AFTER_MS, undefined, { ref: false })]);
  }
  killAll([...descendants, ...descendantsOf(child)]);
  signalTree(child, 'SIGKILL');
  await exited;
}
