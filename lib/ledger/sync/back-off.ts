import { setTimeout as sleep } from 'node:timers/promises';

/** Waits at random, so that rivals spread out. Whoever has lost often waits less again, or it would go on losing. */
export function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * (attempt <= 4 ? 100 * 1.6 ** attempt : 200));
}
