// When a run's claims are due for renewal, and the renewal that is under way.

import { asHandoffError } from '../../errors.js';
import { MINUTE } from '../../limits.js';
import type { Claim } from '../../model/state.js';
import type { HeldTask } from '../held-task.js';
import { isOutage, type Run } from '../job.js';
import { NEVER } from '../plan.js';
import type { RemotePoller } from './remote-poller.js';

/** A turn to push can take two minutes to come, and a shorter claim could expire meanwhile. */
const SHORTEST_PACED_TTL_MS = 4 * MINUTE;

export class Renewals {
  /** Why the run cannot go on, once that is so. */
  failure: unknown;
  private underWay: Promise<void> | undefined;
  /** A renewal that failed is still due, so the next waits until this time. */
  private notBefore = 0;
  private readonly run: Run;
  private readonly poller: RemotePoller;
  private readonly onEnd: () => void;

  constructor(run: Run, poller: RemotePoller, onEnd: () => void) {
    this.run = run;
    this.poller = poller;
    this.onEnd = onEnd;
  }

  /** The earliest time for the next renewal. NEVER while one is under way. */
  get freeAt(): number {
    return this.underWay ? NEVER : this.notBefore;
  }

  /** All claims are renewed together, once a third of the oldest one's time has gone. */
  dueAt(heldTasks: HeldTask[], now: number): number {
    const { context, settings } = this.run;
    const oldest = Math.min(...heldTasks.map(({ task }) => Date.parse((task.claim as Claim).renewedAt)));
    const ageMs = context.now().getTime() - oldest;
    return now + settings.ttlMs / 3 - ageMs;
  }

  start(heldTasks: HeldTask[]): void {
    const { context, renewer, settings, pace } = this.run;
    const turn = settings.ttlMs >= SHORTEST_PACED_TTL_MS ? pace.turn('renew') : Promise.resolve();
    this.underWay = turn
      .then(() => renewer.renew(heldTasks))
      .catch((error: unknown) => {
        if (isOutage(error)) this.poller.lost(error);
        else if (asHandoffError(error)) context.warn(`the claims could not be renewed: ${(error as Error).message}`);
        else this.failure = error;
      })
      .finally(() => {
        this.underWay = undefined;
        this.notBefore = Date.now() + settings.ttlMs / 10;
        this.onEnd();
      });
  }

  async settled(): Promise<void> {
    await this.underWay;
  }
}
