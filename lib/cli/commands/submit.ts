import { submit } from '../../landing/submit.js';
import { submittedText } from '../../views/landing-text.js';
import { defineCommand } from '../command.js';
import { CONTEXT_FLAGS, contextFields } from '../context-flags.js';
import { HOLDER_FLAGS, holderOptions, text, toggle } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

const { context, decision, risk } = CONTEXT_FLAGS;

export default defineCommand({
  group: 'Landing',
  summary: 'Offer your commit for review and landing, and end your claim',
  description:
    "Everything must be committed, and each command that the task or the project requires must have passed on that content. The commit travels with the task, so a reviewer needs no branch. To withdraw it, run 'git handoff close ID'.",
  operands: ['[ID]'],
  flags: {
    result: text("What came of it; it joins your commits' words in the landed message"),
    decision,
    risk,
    context,
    push: toggle('Also push the branch, for a pull request; the host then does the merging'),
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger, the working files, and the policy on the target',
  writes: 'the ledger and the carried commits, first at the home remote if there is one',
  examples: [
    'git handoff submit login --result "An empty returnTo now goes to /" --risk "Guests are not covered"',
    'git handoff submit --push',
  ],
  async run({ flags, operands: [task] }, invocation) {
    const { fields } = await contextFields(flags, invocation);
    const request = { task, result: flags.result, push: flags.push, context: fields.context, ...holderOptions(flags) };
    const reply = await invocation.perform('submit', submit, request);
    return taskOutcome(reply, submittedText(reply.task, invocation));
  },
});
