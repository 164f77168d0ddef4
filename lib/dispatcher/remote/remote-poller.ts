// Asks the home remote for news, often while things happen and seldom while nothing does. The loop never waits on it.

import { freshSnapshot } from '../../ledger/sync/exchange.js';
import { homeOf } from '../../ledger/sync/home.js';
import { MINUTE } from '../../limits.js';
import { sync } from '../../sharing/sync.js';
import type { Observation } from '../decide.js';
import { isOutage, longestOutageMs, type Run } from '../job.js';
import { NEVER } from '../plan.js';

const POLL_MS = { busy: 1000, idle: 10_000 };
/** Reports and notes go in one batch at this interval, instead of a push or two for every job. */
const SHARE_MS = MINUTE;

export class RemotePoller {
  /** Why the run cannot go on, once that is so. */
  failure: unknown;
  /** The target's commit, once a poll has had reason to fetch it. */
  target: string | undefined;
  private readonly run: Run;
  private readonly onEnd: () => void;
  /** When the latest answered poll began. */
  private heardAt = 0;
  private downSince: number | undefined;
  private dueAt = 0;
  private sharedAt = Date.now();
  private lastNewsAt = 0;
  private pauseMs = POLL_MS.busy;
  private underWay: Promise<void> | undefined;

  constructor(run: Run, onEnd: () => void) {
    this.run = run;
    this.onEnd = onEnd;
  }

  /** Whether the home remote answers, and whether it has been asked since `time`. */
  standingSince(time: number): Observation['remote'] {
    if (this.heardAt === 0 || this.downSince !== undefined) return 'down';
    return this.heardAt > time ? 'current' : 'stale';
  }

  /** Goes back to the short pause between polls, since news is often followed by more. */
  quicken(): void {
    this.pauseMs = POLL_MS.busy;
    this.lastNewsAt = Date.now();
  }

  pollSoon(): void {
    if (this.downSince === undefined) this.dueAt = 0;
  }

  /** Notes that a request did not reach the home remote. It counts as down until a poll is answered. */
  lost(error: unknown): void {
    if (this.downSince === undefined) this.run.tell(null, `${(error as Error).message}; trying again`);
    this.downSince ??= Date.now();
    this.dueAt = Date.now() + this.pauseMs;
    if (Date.now() - this.downSince > longestOutageMs(this.run.settings)) this.failure = error;
  }

  pollIfDue(): void {
    if (this.underWay || Date.now() < this.dueAt) return;
    this.underWay = this.poll().finally(() => {
      this.underWay = undefined;
      this.onEnd();
    });
  }

  async settled(): Promise<void> {
    await this.underWay;
  }

  private async poll(): Promise<void> {
    const { context, obstacles, dropped } = this.run;
    const began = Date.now();
    this.dueAt = NEVER;
    try {
      const shares =
        this.lastNewsAt >= this.sharedAt && began > this.sharedAt + SHARE_MS && this.run.pace.tryTurn('share');
      if (shares) this.sharedAt = began;
      if (homeOf(context.repository)) await (shares ? sync(context) : freshSnapshot(context));
      // A pull request that is merged, or a target that is mended or restored, writes no envelope.
      if (obstacles.any || dropped.any) this.target = (await dropped.fetchTarget()).commit;
      if (this.downSince !== undefined) this.run.tell(null, 'the home remote answers again');
      this.heardAt = began;
      this.downSince = undefined;
      this.dueAt = Math.min(this.dueAt, Date.now() + this.pauseMs);
    } catch (error) {
      if (isOutage(error)) this.lost(error);
      else this.failure = error;
    }
    this.pauseMs = Math.min(1.5 * this.pauseMs, POLL_MS.idle);
  }
}
