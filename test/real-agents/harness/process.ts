import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

export interface ProcessOptions {
  cwd: string;
  env: Record<string, string>;
  input?: string;
  /** Milliseconds until the process group is killed. */
  timeout?: number;
}

export interface ProcessResult {
  /** Null when a signal ended the process. */
  status: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Asynchronous on purpose: the mock model lives in this process, and could not answer during a spawnSync. */
export async function runProcess(command: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input = '', timeout = 120_000 } = options;
  const child = spawn(command, args, { cwd, env, detached: true });
  await once(child, 'spawn');
  const leader = child.pid as number;
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    killGroup(leader);
  }, timeout);
  child.once('exit', () => {
    clearTimeout(timer);
    killGroup(leader); // A leftover child would hold the pipes open.
  });
  child.stdin.on('error', () => {}).end(input); // A program may exit without reading; its status tells why.
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { status: child.exitCode, timedOut, stdout, stderr };
}
