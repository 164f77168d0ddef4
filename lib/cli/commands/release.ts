import { release } from '../../actions/ownership/release.js';
import { defineCommand } from '../command.js';
import { HOLDER_FLAGS, holderOptions, REASON_FLAG } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Give up your claim, and leave the task open',
  operands: ['[ID]'],
  flags: { ...REASON_FLAG, ...HOLDER_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff release login'],
  async run({ flags, operands: [task] }, invocation) {
    const reply = await invocation.perform('release', release, { task, reason: flags.reason, ...holderOptions(flags) });
    return taskOutcome(reply, `Released '${reply.task.id}'.`);
  },
});
