import { setTimeout as sleep } from 'node:timers/promises';

/** Waits at random, so that rivals spread out. After many lost races the wait shrinks again, or the same process would go on losing. */
export function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * (attempt <= 4 ? 100 * 1.6 ** attempt : 200));
}
