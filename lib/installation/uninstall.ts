// `uninstall` undoes both `init` and `setup`, so it is put together here, above the two.

import { removeAllSetups } from '../agents/setup/removal.js';
import type { UninstallReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { type UninstallRequest, uninstallStore } from '../upkeep/uninstall.js';

/** Takes out what `init` put into this repository, and what `setup` put into its worktrees. */
export async function uninstall(context: Context, request: UninstallRequest = {}): Promise<UninstallReply> {
  // Set-ups go first, so that a settings file that cannot be parsed stops the command before anything has changed.
  const setups = removeAllSetups(context).map((what) => `removed ${what}`);
  const { changes, purged } = await uninstallStore(context, request);
  return { changes: [...setups, ...changes], purged };
}
