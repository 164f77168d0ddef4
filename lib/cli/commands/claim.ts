import { claim } from '../../actions/ownership/claim.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, TTL_FLAG, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import { claimLine, taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Become the only holder of a task',
  operands: ['ID'],
  flags: { ...TTL_FLAG, takeover: toggle('Displace a live claim; needs --reason'), ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff claim login --as claude', 'git handoff claim login --takeover --reason "Its laptop is off"'],
  async run({ flags, operands: [task = ''] }, invocation) {
    const { ttl, takeover, reason } = flags;
    const reply = await claim(await invocation.connect(), {
      task,
      ttlMs: ttl,
      takeover,
      reason,
      ...writeOptions(flags),
    });
    return taskOutcome(reply, `Claimed ${claimLine(reply)}.`);
  },
});
