import { reopen } from '../../actions/ownership/reopen.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Open a blocked, done or abandoned task again',
  operands: ['ID'],
  flags: { ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff reopen login --reason "It fails again on Safari"'],
  async run({ flags, operands: [task = ''] }, invocation) {
    const reply = await reopen(await invocation.connect(), { task, reason: flags.reason, ...writeOptions(flags) });
    return taskOutcome(reply, `Reopened '${reply.task.id}'.`);
  },
});
