// After a rewind, the history that was verified here becomes the base again, and whatever the remote gained since is
// judged after it. The other way round, whoever rewound the remote would choose what holds.
import type { Board } from '../../model/board.js';
import type { Entry } from '../../model/state.js';
import type { Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import type { Incoming, Snapshot } from '../snapshot.js';
import { lostBy, operationsMissingFrom } from './compare.js';
import { appendAll, type Moved } from './integrate.js';

/** The ledger that should replace the remote's. It moves no ref. */
export function repairedLedger(context: Context, { local, verified }: Snapshot, { remote }: Incoming): Promise<Moved> {
  if (!remote || !verified) return appendAll(context, local, []);
  // If the remote has a revocation that we lack, it is we who followed a rewind, which another clone has repaired.
  const remoteIsBase = lacksRevocation(verified.board, remote.board) && !lacksRevocation(remote.board, verified.board);
  const base = remoteIsBase ? remote : verified;
  const others = remoteIsBase ? [local] : [remote, local];
  return appendAll(
    context,
    base,
    others.map((ledger): [Ledger, Entry[][]] => [ledger, operationsMissingFrom(base.board, ledger.board)]),
  );
}

function lacksRevocation(board: Board, other: Board): boolean {
  return lostBy(board, other).some(({ type, setAside }) => type === 'trust-revoke' && !setAside);
}
