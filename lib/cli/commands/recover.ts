import { recover } from '../../actions/handoff/recover.js';
import { shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, text, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'Make a handoff for an agent that stopped without leaving one',
  description:
    "It salvages what git can tell and the last unfinished handoff's context, and never reads a transcript. With no task, it creates one.",
  operands: ['[ID]'],
  flags: {
    from: text('The agent that stopped'),
    'source-stopped': toggle('Your word that it has stopped (required)'),
    to: text('The only agent that may resume it'),
    goal: text('What the work was for, if you know'),
    next: text('The next action, if you know'),
    ...REASON_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger and the working files',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff recover --from claude --source-stopped'],
  async run({ flags, operands: [task] }, invocation) {
    const { from, to, goal, next, reason } = flags;
    const request = {
      task,
      from,
      to,
      goal,
      next,
      reason,
      sourceStopped: flags['source-stopped'] === true,
      ...writeOptions(flags),
    };
    const reply = await recover(await invocation.connect(), request);
    return taskOutcome(
      reply,
      `Recovered '${reply.task.id}' as a degraded handoff (${shortId(reply.handoff.id)}). It lacks:`,
      ...reply.missing.map((gap) => `  - ${gap}`),
      'To take it up:',
      `  ${reply.start}`,
    );
  },
});
