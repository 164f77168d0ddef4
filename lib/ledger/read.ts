import { unavailable } from '../errors.js';
import type { Git } from '../git/git.js';
import { firstParents } from '../git/history.js';
import { Cache, type Ledger } from './cache/cache.js';
import { retryingDamage } from './cache/pages.js';
import type { Context } from './context.js';
import { touchLock, withLock } from './lock.js';

export interface ReadOptions {
  /** Leave even the cache as it is. */
  writeNothing?: boolean;
  /** Other tips whose cached boards are still needed. */
  keep?: (string | null)[];
}

/** How far back to look for a cached board before listing the whole chain. */
const NEARBY = 200;
const FIRST_SAVE_MS = 2000;

/** The verified ledger at a commit: from the cache, catching up from the nearest board that it has. */
export function readLedger(
  context: Pick<Context, 'repository' | 'progress'>,
  tip: string,
  options: ReadOptions = {},
): Promise<Ledger> {
  return retryingDamage(() => catchUp(context, tip, options));
}

async function catchUp(
  context: Pick<Context, 'repository' | 'progress'>,
  tip: string,
  options: ReadOptions,
): Promise<Ledger> {
  const cache = new Cache(context.repository);
  const cached = cache.load(tip, options);
  if (cached) return cached;

  const { repository } = context;
  const nearby = await chainOf(repository.git, tip, NEARBY);
  const base = nearestCached(cache, nearby);
  if (base) return replayFrom(context, base, nearby, options);
  const rebuild = async (): Promise<Ledger> => {
    // Whoever held the lock may have done it.
    const chain = nearby.length < NEARBY ? nearby : await chainOf(repository.git, tip);
    const { fromCheckpoint } = await import('./checkpoints/load.js');
    const start =
      nearestCached(cache, chain) ??
      (await fromCheckpoint(repository, chain, options.writeNothing ? undefined : cache));
    return replayFrom(context, start, chain, options);
  };
  if (options.writeNothing) return rebuild();
  let hasLock = false;
  const locked = (): Promise<Ledger> => {
    hasLock = true;
    const heartbeat = setInterval(() => touchLock(repository, 'replay'), 5000);
    return rebuild().finally(() => clearInterval(heartbeat));
  };
  // A disk that takes no lock can still be read.
  return withLock(repository, 'replay', locked).catch((error: unknown) =>
    hasLock ? Promise.reject(error) : rebuild(),
  );
}

async function replayFrom(
  context: Pick<Context, 'repository' | 'progress'>,
  base: Ledger | undefined,
  chain: string[],
  { writeNothing, keep = [] }: ReadOptions,
): Promise<Ledger> {
  const cache = new Cache(context.repository);
  const missing = (base ? chain.slice(0, chain.indexOf(base.tip)) : chain).toReversed();
  // Each save comes twice as late as the last, so a kill loses at most half, and all of them cost about as much as the final one.
  const began = performance.now();
  let saveAfterMs = FIRST_SAVE_MS;
  const saveIfDue = (soFar: Ledger): void => {
    if (writeNothing || performance.now() - began < saveAfterMs) return;
    cache.save(soFar, keep);
    saveAfterMs = 2 * (performance.now() - began);
  };
  const ledger =
    missing.length === 0
      ? (base as Ledger)
      : await (await import('./replay.js')).replay(context, base, missing, undefined, saveIfDue);
  if (writeNothing) return ledger;
  cache.save(ledger, keep);
  return cache.load(ledger.tip) ?? ledger;
}

/** The ledger at a commit, with every signature checked again and the cache neither read nor written. */
export async function replayLedger(context: Pick<Context, 'repository' | 'progress'>, tip: string): Promise<Ledger> {
  const { replay } = await import('./replay.js');
  return replay(context, undefined, (await chainOf(context.repository.git, tip)).reverse());
}

/** Outside refs/heads/, git lets anyone push a tag, a tree or a blob in place of a commit. */
export async function chainOf(git: Git, tip: string, limit?: number): Promise<string[]> {
  const chain = await firstParents(git, tip, { limit });
  if (chain[0] === tip) return chain;
  throw unavailable('not-a-ledger', `${tip} is not a commit, so it is no ledger`, { data: { commit: tip } });
}

function nearestCached(cache: Cache, chain: string[]): Ledger | undefined {
  const tips = cache.tips();
  for (const commit of chain) {
    const ledger = tips.has(commit) ? cache.load(commit, { writeNothing: true }) : undefined;
    if (ledger) return ledger;
  }
  return undefined;
}
