// What keeps this run from a task, though the ledger offers it. Nothing here is stored: the next run tries again.

import { MINUTE } from '../limits.js';
import type { Board } from '../model/board.js';
import type { Target } from '../project/target.js';

/** A person may have mended the machine, which no envelope shows. */
const RETRY_MS = 10 * MINUTE;
const CHANGES_BY_PEOPLE = ['edit', 'reopen', 'close', 'redirect', 'offer'];

interface Obstacle {
  detail: string;
  stamp: string;
  retryAt: number;
}

/** Changes whenever an obstacle to the task may have gone, but not when the run merely takes it and hands it back. */
export function stampOf(board: Board, target: Target, uid?: string): string {
  const { done, abandoned } = board.store.counts;
  const change = (uid ? board.effectiveHistory(uid) : []).findLast(
    ({ type, annotations }) => CHANGES_BY_PEOPLE.includes(type) || annotations?.submission || annotations?.approval,
  );
  return [target.commit, done + abandoned, change?.id].join(' ');
}

export class Obstacles {
  /** A set-up that fails on the target itself would fail for every task. */
  brokenSetup: Obstacle | undefined;
  /** By task, the end of the pause after a crash. */
  readonly pauses = new Map<string, number>();
  private readonly byTask = new Map<string, Obstacle>();

  get any(): boolean {
    return this.byTask.size > 0 || this.brokenSetup !== undefined;
  }

  get retryAt(): number {
    return Math.min(...[...this.byTask.values(), this.brokenSetup].map((each) => each?.retryAt ?? Infinity));
  }

  put(uid: string, detail: string, stamp: string, retryMs: number = RETRY_MS): void {
    this.byTask.set(uid, { detail, stamp, retryAt: Date.now() + retryMs });
  }

  breakSetup(detail: string, stamp: string): void {
    this.brokenSetup = { detail, stamp, retryAt: Date.now() + RETRY_MS };
  }

  of(uid: string): string | undefined {
    return this.byTask.get(uid)?.detail;
  }

  /** Forgets those that may have gone. */
  review(board: Board, target: Target, now: number): void {
    const isOld = ({ stamp, retryAt }: Obstacle, uid?: string): boolean =>
      retryAt <= now || stamp !== stampOf(board, target, uid);
    for (const [uid, obstacle] of this.byTask) if (isOld(obstacle, uid)) this.byTask.delete(uid);
    if (this.brokenSetup && isOld(this.brokenSetup)) this.brokenSetup = undefined;
  }
}
