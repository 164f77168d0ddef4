import { unavailable } from '../errors.js';
import { type RefUpdate, readRefs, swapRefs } from '../git/refs.js';
import { Cache, type Ledger } from '../ledger/cache/cache.js';
import type { Context } from '../ledger/context.js';
import { KEPT_REFS, LEDGER_REF, NOTES_REF, REPORTS_REF, VERIFIED_REF, WORK_REFS } from '../model/layout.js';

/**
 * Makes `ledger` this clone's store in one step, provided that the local ledger is still at `from`. An earlier store's
 * refs are kept together under a name that this returns, where no sync will ever send them.
 */
export async function switchStore(
  { repository }: Context,
  from: string | null,
  ledger: Ledger,
  verified: string | null,
): Promise<string | null> {
  const refs = await readRefs(repository.git, VERIFIED_REF, REPORTS_REF, NOTES_REF, WORK_REFS);
  const updates: RefUpdate[] = [
    { ref: LEDGER_REF, from, to: ledger.tip },
    { ref: VERIFIED_REF, from: refs.get(VERIFIED_REF) ?? null, to: verified },
  ];
  const kept = from && `${KEPT_REFS}store-${from}/`;
  if (kept) {
    updates.push({ ref: `${kept}ledger`, from: null, to: from });
    for (const [ref, oid] of refs) {
      if (ref === VERIFIED_REF) continue;
      const name = ref === NOTES_REF ? 'notes' : ref.replace('refs/handoff/', '');
      updates.push({ ref, from: oid, to: null }, { ref: `${kept}${name}`, from: null, to: oid });
    }
  }
  new Cache(repository).save(ledger, [from, verified]);
  if (await swapRefs(repository.git, ...updates)) return kept && `${kept}ledger`;
  throw unavailable('contended', 'another process changed the store meanwhile', { hint: 'run the command again' });
}
