import { type ChildProcess, spawnSync } from 'node:child_process';
import { ignoring } from '../files.js';

/** Signals a child and all that it started. Except on Windows, the child must have been spawned `detached`. */
export function signalTree({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
  else ignoring(['ESRCH', 'EPERM'], () => process.kill(-pid, signal));
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
