import { abandon } from '../../actions/ownership/abandon.js';
import { defineCommand } from '../command.js';
import { HOLDER_FLAGS, holderOptions, required, text } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'End a task unfinished',
  operands: ['[ID]'],
  flags: { reason: text('Why (required)'), ...HOLDER_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff abandon login --reason "The page is being removed"'],
  async run({ flags, operands: [task] }, invocation) {
    const request = { task, reason: required('--reason', flags.reason), ...holderOptions(flags) };
    const reply = await abandon(await invocation.connect(), request);
    return taskOutcome(reply, `Abandoned '${reply.task.id}'.`);
  },
});
