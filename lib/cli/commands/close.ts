import { close } from '../../actions/handoff/close.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'Withdraw a waiting handoff, or close one that was resumed',
  description: 'A withdrawn handoff leaves its task open. Closing a resumed one leaves the claim as it is.',
  operands: ['[ID]'],
  flags: { ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff close login'],
  async run({ flags, operands: [task] }, invocation) {
    const reply = await close(await invocation.connect(), { task, reason: flags.reason, ...writeOptions(flags) });
    return taskOutcome(reply, `Closed the handoff of '${reply.task.id}', which is ${reply.task.state}.`);
  },
});
