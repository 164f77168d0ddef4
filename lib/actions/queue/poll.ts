import { setTimeout as sleep } from 'node:timers/promises';
import { HandoffError } from '../../errors.js';
import type { Context } from '../../ledger/context.js';
import { homeOf } from '../../ledger/sync/home.js';

export interface PollOptions {
  /** How long to go on trying. It may be Infinity. */
  waitMs?: number;
  /** Ends the wait early. */
  signal?: AbortSignal;
  offline?: boolean;
}

const FIRST_PAUSE_MS = 200;
/** Pauses grow longer for a shared store, where each try is a fetch. */
const LONGEST_PAUSE_MS = { local: 2000, shared: 10_000 };

/**
 * Calls `tryOnce` again while it is refused with the code `notYet`. When the wait is over, the last refusal is thrown.
 */
export async function poll<Result>(
  { repository }: Context,
  { waitMs = 0, signal, offline }: PollOptions,
  notYet: string,
  tryOnce: () => Promise<Result>,
): Promise<Result> {
  const deadline = performance.now() + waitMs;
  const longest = LONGEST_PAUSE_MS[homeOf(repository) && !offline ? 'shared' : 'local'];
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, longest)) {
    try {
      return await tryOnce();
    } catch (error) {
      const left = deadline - performance.now();
      if (!(error instanceof HandoffError && error.code === notYet && left > 0)) throw error;
      // The pause is partly random, so that workers that started together do not all fetch together.
      await sleep(Math.min(left, pause * (0.5 + Math.random() / 2)), undefined, { signal }).catch(() => {
        throw error;
      });
    }
  }
}
