import { answer } from '../../actions/ownership/answer.js';
import { defineCommand } from '../command.js';
import { WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Landing',
  summary: "Answer a task's question, and free the task",
  description:
    "A worker asks with 'git handoff block --human'. Whoever claims the task next reads the question and the answer in its brief.",
  operands: ['ID', 'TEXT'],
  flags: WRITE_FLAGS,
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff answer login "Yes, redirect guests too"'],
  async run({ flags, operands: [task = '', text = ''] }, invocation) {
    const reply = await answer(await invocation.connect(), { task, text, ...writeOptions(flags) });
    return taskOutcome(reply, `Answered '${reply.task.id}'. It can be claimed again.`);
  },
});
