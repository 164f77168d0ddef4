import { setTimeout as sleep } from 'node:timers/promises';

/** Waits at random, and longer after each lost race, so that rivals spread out. */
export function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * Math.min(100 * 1.6 ** attempt, 1500));
}
