import { withoutLocation } from '../git/repository.js';
import type { Context } from '../ledger/context.js';
import { findSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { type ConnectOptions, connect } from './connect.js';

/** The store of the repository that a folder is in, whatever repository the agent's own environment names. */
export async function openStore(options: ConnectOptions): Promise<{ context: Context; board: Board } | undefined> {
  const context = await connect({ ...options, env: withoutLocation(options.env) });
  const snapshot = await findSnapshot(context);
  return snapshot && { context, board: snapshot.board };
}
