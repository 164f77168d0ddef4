// Asks the home remote for news, often while things happen and seldom while nothing does. The loop never waits on it.

import { freshSnapshot } from '../ledger/sync/exchange.js';
import { homeOf } from '../ledger/sync/home.js';
import { MINUTE } from '../limits.js';
import { fetchTarget } from '../project/target.js';
import { sync } from '../sharing/sync.js';
import { isOutage, patienceOf, type Run } from './job.js';

const POLL_MS = { busy: 1000, idle: 10_000 };
/** Reports and notes go in one batch at this interval, instead of a push or two for every step. */
const SHARE_MS = MINUTE;

export class RemotePoller {
  /** When the latest answered request began. */
  heardAt = 0;
  /** Why the run cannot go on, once that is so. */
  failure: unknown;
  private readonly run: Run;
  private readonly wake: () => void;
  private downSince: number | undefined;
  private dueAt = 0;
  private sharedAt = Date.now();
  private stirredAt = 0;
  private pauseMs = POLL_MS.busy;
  private asking: Promise<void> | undefined;

  constructor(run: Run, wake: () => void) {
    this.run = run;
    this.wake = wake;
  }

  get isUp(): boolean {
    return this.heardAt > 0 && this.downSince === undefined;
  }

  /** Something has happened, so more may follow. */
  stir(): void {
    this.pauseMs = POLL_MS.busy;
    this.stirredAt = Date.now();
  }

  askNow(): void {
    if (this.downSince === undefined) this.dueAt = 0;
  }

  lost(error: unknown): void {
    if (this.downSince === undefined) this.run.tell(null, `${(error as Error).message}; trying again`);
    this.downSince ??= Date.now();
    this.dueAt = Date.now() + this.pauseMs;
    if (Date.now() - this.downSince > patienceOf(this.run.settings)) this.failure = error;
  }

  tick(): void {
    if (this.asking || Date.now() < this.dueAt) return;
    this.asking = this.ask().finally(() => {
      this.asking = undefined;
    });
  }

  async settled(): Promise<void> {
    await this.asking;
  }

  private async ask(): Promise<void> {
    const { context, obstacles } = this.run;
    const began = Date.now();
    const wasDue = this.dueAt === 0 || !this.isUp;
    this.dueAt = Number.POSITIVE_INFINITY;
    try {
      const shares = this.stirredAt >= this.sharedAt && began > this.sharedAt + SHARE_MS;
      if (shares) this.sharedAt = began;
      if (homeOf(context.repository)) await (shares ? sync(context) : freshSnapshot(context));
      // A pull request that is merged, or a target that is mended, writes no envelope.
      if (obstacles.any) await fetchTarget(context);
      if (this.downSince !== undefined) this.run.tell(null, 'the home remote answers again');
      this.heardAt = began;
      this.downSince = undefined;
      this.dueAt = Math.min(this.dueAt, Date.now() + this.pauseMs);
    } catch (error) {
      if (isOutage(error)) this.lost(error);
      else this.failure = error;
    }
    this.pauseMs = Math.min(1.5 * this.pauseMs, POLL_MS.idle);
    if (wasDue || obstacles.any || this.failure) this.wake();
  }
}
