import type { SharingView } from '../../generated/types.js';
import type { Context } from '../context.js';
import type { Snapshot } from '../snapshot.js';
import { lastSync } from './home.js';

/** How this clone stands with the home remote. Null for a store that is local. */
export function sharingOf({ repository }: Context, { board, home, verified, incoming }: Snapshot): SharingView | null {
  const { reports, sequence } = board.store;
  if (reports === null && !home) return null;
  const pushed = (incoming?.kind === 'news' ? incoming.remote : verified)?.board.store.sequence ?? 0;
  return {
    remote: home?.remote ?? null,
    reports: reports ?? 'plain',
    lastSync: lastSync(repository)?.toISOString() ?? null,
    unpushed: Math.max(0, sequence - pushed),
  };
}
