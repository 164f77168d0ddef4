// What an agent's hook learns in a sandbox, where it cannot read the store.
import type { HookSource } from '../agents/hook.js';
import type { PrimeReply } from '../generated/types.js';
import { worktreesAround } from '../git/on-disk.js';
import type { FoundBroker } from './address.js';
import { askBroker } from './client.js';
import type { GuardReply } from './guard.js';

/** The agent waits for its hook before each tool call, so a broker that is silent is soon given up on. */
const OPTIONS = { warn: (): void => {}, patience: 10 };

export function hookSourceOf(broker: FoundBroker): HookSource {
  const isInWorktree = (path: string): boolean => [...worktreesAround(path)].some(({ root }) => root === broker.root);
  return {
    atSessionStart: async () => (await askBroker<PrimeReply>(broker, 'prime', {}, OPTIONS)).brief,
    // The run itself hands on the work of an agent that fails.
    afterFailedStop: async () => undefined,
    async guard({ kind, paths }) {
      if (kind !== 'change' || !paths.some(isInWorktree)) return { background: [] };
      const { denial } = await askBroker<GuardReply>(broker, 'guard', {}, OPTIONS);
      return { denial, background: [] };
    },
  };
}
