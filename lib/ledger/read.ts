import { unavailable } from '../errors.js';
import type { Git } from '../git/git.js';
import { firstParents } from '../git/history.js';
import { Cache, type Ledger } from './cache/cache.js';
import { retryingDamage } from './cache/pages.js';
import type { Context } from './context.js';

export interface ReadOptions {
  /** Leave even the cache as it is. */
  writeNothing?: boolean;
  /** Other tips whose cached boards are still needed. */
  keep?: (string | null)[];
}

/** How far back to look for a cached board before listing the whole chain. */
const NEARBY = 200;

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

  const { git } = context.repository;
  let chain = await chainOf(git, tip, NEARBY);
  let base = nearestCached(cache, chain);
  if (!base && chain.length === NEARBY) {
    chain = await chainOf(git, tip);
    base = nearestCached(cache, chain);
  }
  const missing = base ? chain.slice(0, chain.indexOf(base.tip)) : chain;
  if (base && missing.length === 0) return base;
  const { replay } = await import('./replay.js');
  const ledger = await replay(context, base, missing.reverse());
  if (options.writeNothing) return ledger;
  cache.save(ledger, options.keep ?? []);
  return cache.load(tip) ?? ledger;
}

/** The ledger at a commit, with every signature checked again and the cache neither read nor written. */
export async function replayLedger(context: Pick<Context, 'repository' | 'progress'>, tip: string): Promise<Ledger> {
  const { replay } = await import('./replay.js');
  return replay(context, undefined, (await chainOf(context.repository.git, tip)).reverse());
}

/** Outside refs/heads/, git lets anyone push a tag, a tree or a blob in place of a commit. */
async function chainOf(git: Git, tip: string, limit?: number): Promise<string[]> {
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
