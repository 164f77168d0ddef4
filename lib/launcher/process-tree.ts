import { type ChildProcess, spawnSync } from 'node:child_process';
import { ignoring } from '../files.js';

/** How long a process has to end by itself after it was asked to. */
export const KILL_AFTER_MS = 2000;
/** What `ps` is asked of each process: its id, its parent, and its session or, where `ps` has no such column, its group. */
export const PROCESS_COLUMNS: string[] = ['pid=', 'ppid=', process.platform === 'linux' ? 'sid=' : 'pgid='].flatMap(
  (column) => ['-o', column],
);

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

/**
 * The processes below a `detached` child, in whatever group, and those of its session whose parent has ended. Empty on
 * Windows, where `signalTree` reaches them, and without `ps`.
 */
export function descendantsOf({ pid }: ChildProcess): number[] {
  if (pid === undefined || process.platform === 'win32') return [];
  // Codex's sandbox refuses a synchronous child whose standard input is a pipe.
  const listing =
    spawnSync('ps', ['-A', ...PROCESS_COLUMNS], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).stdout ?? '';
  const rows = listing.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set([pid, ...rows.flatMap(([member = 0, , leader]) => (leader === pid ? member : []))]);
  for (const member of tree) for (const [child, parent] of rows) if (child && parent === member) tree.add(child);
  return [...tree].slice(1);
}

export function killAll(pids: number[]): void {
  for (const pid of pids) ignoring(['ESRCH', 'EPERM'], () => process.kill(pid, 'SIGKILL'));
}
