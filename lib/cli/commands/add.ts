import { add } from '../../actions/tasks/add.js';
import { defineCommand } from '../command.js';
import { DEFINITION_FLAGS, definitionFields } from '../definition-flags.js';
import { TTL_FLAG, text, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import { claimLine, taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Create a task',
  operands: ['TITLE'],
  flags: {
    id: text('The name to give it'),
    ...DEFINITION_FLAGS,
    claim: toggle('Also claim it'),
    ...TTL_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger',
  examples: ['git handoff add "Fix the login redirect" --id login --require "npm test"'],
  async run({ flags, operands: [title = ''] }, invocation) {
    const fields = await definitionFields(flags, invocation);
    const request = { ...fields, title, id: flags.id, claim: flags.claim, ttlMs: flags.ttl, ...writeOptions(flags) };
    const reply = await add(await invocation.connect(), request);
    return taskOutcome(reply, flags.claim ? `Added and claimed ${claimLine(reply)}.` : `Added '${reply.task.id}'.`);
  },
});
