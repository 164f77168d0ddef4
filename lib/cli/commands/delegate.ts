import { delegate } from '../../actions/worktrees/delegate.js';
import { defineCommand } from '../command.js';
import { CONTEXT_FLAGS, contextFields } from '../context-flags.js';
import { DEFINITION_FLAGS, definitionFields } from '../definition-flags.js';
import { HOLDER_FLAGS, holderOptions, REASON_FLAG, required, text } from '../flags.js';
import { offerOutcome, START_FLAGS, starterFrom } from '../start-flags.js';

const { parent: _parent, ...CHILD_FLAGS } = DEFINITION_FLAGS;

export default defineCommand({
  group: 'Worktrees',
  summary: 'Hand part of your task to another worker, and keep your claim',
  description:
    "It creates a child task with its handoff. The child has its parent's priority unless you give one. Get its result with 'wait'.",
  operands: ['[PARENT]'],
  flags: {
    title: text("The child's title (required)"),
    id: text('The name that users will type for the child'),
    ...START_FLAGS,
    ...CHILD_FLAGS,
    ...CONTEXT_FLAGS,
    ...REASON_FLAG,
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger and the working files',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff delegate login --title "Test the redirect" --id login-tests --to codex --require "npm test"'],
  async run({ flags, operands: [task] }, invocation) {
    const { id, to, reason } = flags;
    const title = required('--title', flags.title);
    const definition = await definitionFields({ ...flags, parent: undefined }, invocation);
    const { fields } = await contextFields(flags, invocation);
    const context = await invocation.connect();
    const request = { ...definition, ...fields, ...holderOptions(flags), task, title, id, to, reason };
    const data = await delegate(context, request, await starterFrom(flags, context, invocation));
    const receiver = data.handoff.to ?? 'whoever is next';
    const wait = `git handoff wait ${data.task.parent?.id}`;
    return offerOutcome(data, `Delegated '${data.task.id}' to ${receiver}; '${wait}' gives you its result.`);
  },
});
