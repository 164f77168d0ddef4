// The board as `status` would see it, but nearly always without starting a process.
import type { Environment } from '../../git/git.js';
import { peekRefs, type WorktreeLocation } from '../../git/on-disk.js';
import { Cache } from '../../ledger/cache/cache.js';
import { assertFullyRead } from '../../ledger/too-new.js';
import type { Board } from '../../model/board.js';
import { FETCHED_REFS, LEDGER_REF, LOCAL_REFS, VERIFIED_REF } from '../../model/layout.js';

/** Undefined without a store. Throws if there is one that cannot be read. */
export async function readBoard(location: WorktreeLocation, env: Environment): Promise<Board | undefined> {
  const refs = peekRefs(location.commonDir, 'refs/handoff/', LOCAL_REFS, FETCHED_REFS);
  const tip = refs?.get(LEDGER_REF);
  if (refs && !tip) return undefined;
  const cached = refs && tip && !hasFetchedNews(refs) ? new Cache(location).load(tip) : undefined;
  if (cached) {
    assertFullyRead(cached.board);
    return cached.board;
  }
  const { openStore } = await import('../open-store.js');
  return (await openStore({ cwd: location.root, env }))?.board;
}

function hasFetchedNews(refs: Map<string, string>): boolean {
  return [...refs].some(
    ([name, id]) => name.startsWith(FETCHED_REFS) && name.endsWith('/ledger') && id !== refs.get(VERIFIED_REF),
  );
}
