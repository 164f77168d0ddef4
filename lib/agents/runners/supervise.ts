// Runs an agent's process. Its input and output are files, so what it finished saying outlives any kill.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { refused } from '../../errors.js';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Environment } from '../../git/git.js';
import { LIMITS } from '../../limits.js';
import { descendantsOf, killAll, signalTree } from '../../workspace/process-tree.js';

export interface Supervision {
  words: string[];
  cwd: string;
  env: Environment;
  prompt: string;
  folder: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Asked whenever the output has grown. True ends the process. */
  hasOverrun?: () => boolean;
}

export interface Ending {
  exitStatus: number | null;
  signal: string | null;
  /** Why we ended it, if we did. */
  stopped: 'timeout' | 'interrupted' | 'overflow' | 'overrun' | null;
}

const POLL_MS = 25;
const KILL_AFTER_MS = 2000;

/** Undefined if the process was never started. */
export function readOutput(folder: string, name: 'stdout' | 'stderr'): string | undefined {
  return readFileIfPresent(join(folder, name))?.toString();
}

export async function supervise(request: Supervision): Promise<Ending> {
  const { words, cwd, env, folder, prompt } = request;
  const [program = '', ...args] = words;
  savePrivateFile(join(folder, 'prompt'), prompt, { durable: false });
  const outputs = ['stdout', 'stderr'].map((name) => openSync(join(folder, name), 'a', 0o600));
  const stdio = [openSync(join(folder, 'prompt'), 'r'), ...outputs];
  try {
    const child = spawn(program, args, { cwd, env, stdio, detached: process.platform !== 'win32' });
    await once(child, 'spawn').catch((cause: NodeJS.ErrnoException) => {
      throw refused('cannot-run', `cannot run '${program}': ${cause.code}`, { cause });
    });
    const dismiss = watchOver(child);
    const exited = once(child, 'exit');
    const stopped = await untilStop(request, outputs, exited);
    if (stopped) await endTree(child, exited, stopped === 'overrun');
    // What it left running in the background ends with it.
    signalTree(child, 'SIGKILL');
    dismiss();
    return { exitStatus: child.exitCode, signal: child.signalCode, stopped };
  } finally {
    for (const fd of stdio) closeSync(fd);
  }
}

async function untilStop(
  { timeoutMs = Number.POSITIVE_INFINITY, signal, hasOverrun }: Supervision,
  outputs: number[],
  exited: Promise<unknown>,
): Promise<Ending['stopped']> {
  const deadline = performance.now() + timeoutMs;
  let running = true;
  void exited.then(() => {
    running = false;
  });
  for (let seen = 0; running; await sleep(POLL_MS)) {
    const size = outputs.reduce((sum, fd) => sum + fstatSync(fd).size, 0);
    if (signal?.aborted) return 'interrupted';
    if (performance.now() > deadline) return 'timeout';
    if (size > LIMITS.report) return 'overflow';
    if (size > seen && hasOverrun?.()) return 'overrun';
    seen = size;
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

/**
 * If we are killed, nothing would enforce the agent's bounds. A shell that waits on a pipe from us ends the agent when
 * that pipe closes unanswered. The result dismisses it.
 */
function watchOver({ pid }: ChildProcess): () => void {
  if (process.platform === 'win32') return () => {};
  const script = 'read -r _ || { kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"; }';
  const watcher = spawn('/bin/sh', ['-c', script, String(pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watcher.stdin?.on('error', () => {});
  return () => void watcher.stdin?.end('\n');
}
