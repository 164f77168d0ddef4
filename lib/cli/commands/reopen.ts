import { reopen } from '../../actions/ownership/reopen.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'Open a blocked, done or abandoned task again',
  operands: ['ID'],
  flags: {
    revert: toggle('Also submit the undoing of what it landed, as a task of its own'),
    ...REASON_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: [
    'git handoff reopen login --reason "It fails again on Safari"',
    'git handoff reopen login --revert --reason "It broke guest checkout"',
  ],
  async run({ flags, operands: [task = ''] }, invocation) {
    const request = { task, reason: flags.reason, ...writeOptions(flags) };
    if (flags.revert) {
      const [{ revert }, { submittedText }] = await Promise.all([
        import('../../landing/revert.js'),
        import('../../views/landing-text.js'),
      ]);
      const reply = await revert(await invocation.connect(), request);
      return taskOutcome(
        reply,
        `Reopened '${reply.task.id}'. It waits for '${reply.revert.id}'.`,
        submittedText(reply.revert),
      );
    }
    const reply = await reopen(await invocation.connect(), request);
    return taskOutcome(reply, `Reopened '${reply.task.id}'.`);
  },
});
