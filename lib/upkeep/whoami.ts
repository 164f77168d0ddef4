import type { WhoamiReply } from '../generated/types.js';
import { type Context, callerOf } from '../ledger/context.js';
import { findSnapshot } from '../ledger/snapshot.js';
import { readOrCreateKey } from '../signing/key-file.js';

/** Who the caller is to this store. It makes the machine's key if there is none yet. */
export async function whoami(context: Context): Promise<WhoamiReply> {
  const key = await readOrCreateKey(context.keyPath);
  const { agent, session, worktree } = callerOf(context, key);
  const { line, fingerprint } = key.publicKey;
  const board = (await findSnapshot(context, { partial: true }))?.board;
  const trusted = board?.trusts(fingerprint) ?? false;
  const admin = trusted && board?.key(fingerprint)?.admin === true;
  return { agent, session, worktree, publicKey: line, fingerprint, store: board?.store.id ?? null, trusted, admin };
}
