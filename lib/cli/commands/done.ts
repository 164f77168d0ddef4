import { done } from '../../actions/ownership/done.js';
import { defineCommand } from '../command.js';
import { HOLDER_FLAGS, holderOptions, REASON_FLAG, text } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Finish a task, on the evidence that you captured',
  description:
    'Each required command must have passed in its latest run, under your claim, on the working files as they are now. This never runs a command. In a project with a .handoffconfig, a task that changed anything must be submitted instead.',
  operands: ['[ID]'],
  flags: { result: text('What came of it'), ...REASON_FLAG, ...HOLDER_FLAGS },
  reads: 'the ledger and the working files',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff done login --result "An empty returnTo now goes to /"'],
  async run({ flags, operands: [task] }, invocation) {
    const reply = await invocation.perform('done', done, {
      task,
      result: flags.result,
      reason: flags.reason,
      ...holderOptions(flags),
    });
    const unblocked = reply.unblocked.map(({ id }) => id).join(', ');
    return taskOutcome(reply, `Finished '${reply.task.id}'.`, unblocked !== '' && `That unblocks: ${unblocked}`);
  },
});
