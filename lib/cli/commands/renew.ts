import { renew } from '../../actions/ownership/renew.js';
import { defineCommand } from '../command.js';
import { duration, HOLDER_FLAGS, holderOptions, REASON_FLAG } from '../flags.js';
import { claimLine, taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Extend your claim',
  operands: ['[ID]'],
  flags: { ttl: duration('How long from now (default: as long as before)'), ...REASON_FLAG, ...HOLDER_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff renew --ttl 8h'],
  async run({ flags, operands: [task] }, invocation) {
    const reply = await invocation.perform('renew', renew, {
      task,
      ttlMs: flags.ttl,
      reason: flags.reason,
      ...holderOptions(flags),
    });
    return taskOutcome(reply, `Renewed ${claimLine(reply)}.`);
  },
});
