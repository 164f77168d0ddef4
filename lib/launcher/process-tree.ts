// Finds and ends all that a program started: what is below it, what is in its session, and what has detached.
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import { isWithin } from './paths.js';
import { listProcesses, type ProcessRow, startTimeOf } from './process-table.js';

/** How long a process has to end by itself after it was asked to. */
export const KILL_AFTER_MS = 2000;
const POLL_MS = 20;
/** A process of another user's cannot be killed, so the wait for the last ones is bounded. */
const KILL_ROUNDS = 25;

/** Holds a random word for each launch that a process descends from. A server that detaches still has it. */
const MARKS = 'GIT_HANDOFF_MARKS';

export function withMark(env: Environment, mark: string): Environment {
  return { ...env, [MARKS]: env[MARKS] ? `${env[MARKS]},${mark}` : mark };
}

/** For background work of our own, which must outlive the agent or command that happened to cause it. */
export function withoutMarks(env: Environment): Environment {
  return { ...env, [MARKS]: undefined };
}

export class ProcessTree {
  private readonly root: number;
  private readonly mark: string;
  private readonly ownFolder: string | undefined;
  private readonly startedAt: number;
  /** The start times of the members seen so far, by id. One whose parent has since ended may not be found again. */
  private readonly seen = new Map<number, number>();

  /** Except on Windows, `root` leads a session. `ownFolder` is a checkout in which nobody else starts programs. */
  constructor(root: number, mark: string, ownFolder?: string) {
    this.root = root;
    this.mark = mark;
    this.ownFolder = ownFolder;
    this.startedAt = startTimeOf(root);
  }

  /** Signals the root's process group, as a terminal would. SIGKILL goes to every member. `sparesRoot` signals all others. */
  signal(name: NodeJS.Signals, { sparesRoot = false } = {}): void {
    if (process.platform === 'win32') {
      spawnSync('taskkill', ['/pid', String(this.root), '/t', '/f']);
      return;
    }
    // The group is held still while it is listed, so that none of it ends and leaves a child that cannot be traced.
    signalAll([-this.root], 'SIGSTOP');
    const members = this.members();
    const asked = sparesRoot ? members.filter((pid) => pid !== this.root) : [-this.root];
    signalAll(name === 'SIGKILL' ? [-this.root, ...members] : asked, name);
    signalAll([-this.root], 'SIGCONT');
  }

  /** Ends what is left after the root has exited, and waits for that, so that its ports and files are free. */
  async endRest(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    let left = this.members();
    if (graceMs > 0) signalAll(left, 'SIGTERM');
    while (left.length > 0 && performance.now() < deadline) {
      await sleep(POLL_MS);
      left = this.members();
    }
    // The group is reached even where processes cannot be listed.
    if (process.platform !== 'win32') signalAll([-this.root], 'SIGKILL');
    for (let round = 0; left.length > 0 && round < KILL_ROUNDS; round++) {
      signalAll(left, 'SIGKILL');
      await sleep(POLL_MS);
      left = this.members();
    }
  }

  private members(): number[] {
    const rows = listProcesses().filter(({ pid, startedAt }) => startedAt >= this.startedAt && pid !== process.pid);
    const members = new Set(rows.filter((row) => this.belongs(row, rows)));
    for (const member of members) {
      this.seen.set(member.pid, member.startedAt);
      for (const row of rows) if (row.parent === member.pid) members.add(row);
    }
    return [...members].map(({ pid }) => pid);
  }

  private belongs(row: ProcessRow, younger: ProcessRow[]): boolean {
    if (row.leader === this.root || this.seen.get(row.pid) === row.startedAt) return true;
    const variables = row.environment();
    if (variables === undefined) return false;
    if (variables.includes(this.mark)) return true;
    // Servers such as Redis write their title over their variables. Such a one is known by where it works.
    const isOrphan = row.parent !== process.pid && !younger.some(({ pid }) => pid === row.parent);
    const isWiped = !variables.includes('HOME=') && !variables.includes(`${MARKS}=`);
    if (!this.ownFolder || !isOrphan || !isWiped) return false;
    const folder = row.folder();
    return folder !== undefined && isWithin(folder, this.ownFolder);
  }
}

/** Kills every process that has this text among its variables. Says how many there were. */
export function killProcessesWith(text: string): number {
  const found = listProcesses().filter((row) => row.pid !== process.pid && row.environment()?.includes(text));
  const pids = found.map(({ pid }) => pid);
  signalAll(pids, 'SIGKILL');
  return pids.length;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A negative id is a process group's. */
function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) ignoring(['ESRCH', 'EPERM'], () => process.kill(pid, signal));
}
