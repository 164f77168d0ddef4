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

/** The processes below a child, in whatever group. Empty on Windows, where `signalTree` reaches them, and without `ps`. */
export function descendantsOf({ pid }: ChildProcess): number[] {
  if (pid === undefined || process.platform === 'win32') return [];
  const columns = ['-o', 'pid=', '-o', 'ppid='];
  // Codex's sandbox refuses a synchronous child whose standard input is a pipe.
  const listing =
    spawnSync('ps', ['-A', ...columns], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).stdout ?? '';
  const rows = listing.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set([pid]);
  for (const member of tree) for (const [child, parent] of rows) if (child && parent === member) tree.add(child);
  return [...tree].slice(1);
}

export function killAll(pids: number[]): void {
  for (const pid of pids) ignoring(['ESRCH', 'EPERM'], () => process.kill(pid, 'SIGKILL'));
}
