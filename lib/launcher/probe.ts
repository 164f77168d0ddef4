// Asks a program a short question, such as its version. It blocks, for the callers that must stay synchronous.
import { randomUUID } from 'node:crypto';
import spawn from 'cross-spawn';
import type { Program } from './launch.js';
import { killProcessesWith, withMark } from './process-tree.js';

export interface Answer {
  /** Null if the program could not start, or ran out of time. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** The program gets no input. One that runs out of time is killed, with all that it started. */
export function probe({ words, cwd, env, timeoutMs }: Pick<Program, 'words' | 'cwd' | 'env' | 'timeoutMs'>): Answer {
  const [file = '', ...args] = words;
  const mark = randomUUID();
  const { status, stdout, stderr, error } = spawn.sync(file, args, {
    cwd,
    env: withMark(env, mark),
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  if ((error as NodeJS.ErrnoException | null)?.code === 'ETIMEDOUT') killProcessesWith(mark);
  return { status, stdout: stdout ?? '', stderr: stderr ?? '' };
}
