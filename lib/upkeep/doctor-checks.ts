// The checks of `doctor` on what this clone keeps beside the ledger, and on its clock.
import type { DoctorCheck } from '../generated/types.js';
import { contradicts } from '../ledger/cache/audit.js';
import { Cache } from '../ledger/cache/cache.js';
import type { Context } from '../ledger/context.js';
import { damagedIntents, quarantineIntent } from '../ledger/intents.js';
import { replayLedger } from '../ledger/read.js';
import { readStoreRefs, type Snapshot } from '../ledger/snapshot.js';
import { LEDGER_REF } from '../model/layout.js';
import { CHECK_CLOCKS, clockWarnings } from '../views/clock-text.js';
import { fail, ok, warn } from '../views/doctor-checks.js';

const FIX = "run 'git handoff doctor --fix'";

/** Checks every checksum. With `fix` it also compares the cache with a full replay, which takes as long as `verify`. */
export async function checkCache(context: Context, fix: boolean): Promise<DoctorCheck[]> {
  const cache = new Cache(context.repository);
  const [damaged] = cache.damagedFiles();
  if (damaged && !fix) return [warn('cache', `'${damaged}' is damaged, and is not used`, FIX)];
  const tip = (await readStoreRefs(context, null)).get(LEDGER_REF);
  const isWrong = async (): Promise<boolean> =>
    tip !== undefined && cache.tips().has(tip) && contradicts(cache, await replayLedger(context, tip));
  if (!fix || !(damaged || (await isWrong()))) return [ok('cache', 'every file passes its checksums')];
  cache.clear();
  return [ok('cache', 'deleted a damaged cache')];
}

export function checkIntentFiles({ repository }: Context, fix: boolean): DoctorCheck[] {
  return damagedIntents(repository).map((path) => {
    if (!fix) return fail('intents', `'${path}' is damaged, so the outcome of one operation cannot be told`, FIX);
    const kept = quarantineIntent(repository, path);
    return warn('intents', `moved a damaged intent to '${kept}'`, "look for its operation in 'git handoff log'");
  });
}

export function checkClock(context: Context, { board }: Snapshot): DoctorCheck[] {
  return clockWarnings(board, context.now()).map((message) => warn('clock', message, CHECK_CLOCKS));
}
