import { block } from '../../actions/ownership/block.js';
import { defineCommand } from '../command.js';
import { HOLDER_FLAGS, holderOptions, required, text, toggle } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Mark a task as blocked, and end your claim',
  operands: ['[ID]'],
  flags: {
    reason: text('What is in the way (required)'),
    human: toggle('The reason is a question, and the task waits for a person to answer it'),
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff block login --human --reason "Should guests be redirected too?"'],
  async run({ flags, operands: [task] }, invocation) {
    const request = { task, reason: required('--reason', flags.reason), human: flags.human, ...holderOptions(flags) };
    const reply = await invocation.perform('block', block, request);
    return taskOutcome(reply, `Blocked '${reply.task.id}'${flags.human ? ', for a person to decide' : ''}.`);
  },
});
