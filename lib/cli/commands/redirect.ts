import { redirect } from '../../actions/handoff/redirect.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, text, WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'Change who a waiting handoff is for',
  operands: ['[ID]'],
  flags: { to: text('The only agent that may resume it; without this, anyone may'), ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff redirect login --to pi'],
  async run({ flags, operands: [task] }, invocation) {
    const reply = await redirect(await invocation.connect(), {
      task,
      to: flags.to,
      reason: flags.reason,
      ...writeOptions(flags),
    });
    return taskOutcome(reply, `'${reply.task.id}' now waits for ${flags.to ?? 'anyone'}.`);
  },
});
