// The wait between two looks of a run. It ends because the state differs from what the last look saw, and never because
// of a signal, which could be sent at the wrong moment or forgotten. So no wake-up can be lost.

/** How often the state is read. That reads a few small files, and starts no process. */
const GLANCE_MS = 500;

export class Sleeper {
  private endPause: (() => void) | undefined;
  private wasNudged = false;

  /** Ends at `deadline`, or once `hasChanged` says so. */
  async sleep(deadline: number, hasChanged: () => Promise<boolean>): Promise<void> {
    for (;;) {
      this.wasNudged = false;
      if ((await hasChanged()) || Date.now() >= deadline) return;
      if (this.wasNudged) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.min(GLANCE_MS, deadline - Date.now()));
        this.endPause = (): void => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
  }

  /** Has the state read now, instead of at the next glance. */
  nudge(): void {
    this.wasNudged = true;
    this.endPause?.();
  }
}
