import { NOTHING_TO_PRIME, prime } from '../../agents/prime.js';
import { HandoffError } from '../../errors.js';
import { defineCommand } from '../command.js';
import { BUDGET_FLAG } from '../flags.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Print what an agent needs to know as it starts',
  description:
    'That is what it holds, what waits in this worktree, new results from children, and the top ready tasks. Where there is no store it prints nothing, so it is safe to run everywhere.',
  flags: BUDGET_FLAG,
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff prime', 'git handoff prime --budget 2000'],
  async run({ flags: { budget } }, invocation) {
    const performer = await invocation.performer().catch((error: unknown) => {
      if (error instanceof HandoffError && /^(not-a|unsupported)-repository$/.test(error.code)) return undefined;
      throw error;
    });
    const data = performer ? await performer.perform('prime', prime, { budget }) : NOTHING_TO_PRIME;
    return { data, text: data.brief };
  },
});
