import { abandon } from '../../actions/ownership/abandon.js';
import { withdrawPullRequests } from '../../landing/withdraw.js';
import { defineCommand } from '../command.js';
import { HOLDER_FLAGS, holderOptions, required, text } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Ownership',
  summary: 'End a task unfinished',
  description:
    'Its pull request is closed, and its dependents can then start. So when an agent under `run` abandons a task, the task is blocked instead, until a person has decided. A landed task can be abandoned once a force-push has dropped its change.',
  operands: ['[ID]'],
  flags: { reason: text('Why (required)'), ...HOLDER_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff abandon login --reason "The page is being removed"'],
  async run({ flags, operands: [task] }, invocation) {
    const request = { task, reason: required('--reason', flags.reason), ...holderOptions(flags) };
    const reply = await invocation.perform('abandon', abandon, request);
    const { id, state, pullRequest } = reply.task;
    if (pullRequest && !invocation.broker) await withdrawPullRequests(await invocation.connect(), [id]);
    const asked = `A person will decide whether to abandon '${id}'. Stop working on it.`;
    return taskOutcome(reply, state === 'abandoned' ? `Abandoned '${id}'.` : asked);
  },
});
