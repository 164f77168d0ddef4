import { stop } from '../../actions/ownership/stop.js';
import { withdrawPullRequests } from '../../landing/withdraw.js';
import { lines, listOf } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';

export default defineCommand({
  group: 'Landing',
  summary: "End a task's agent on any machine, and keep its work",
  description:
    "The task is blocked until 'git handoff reopen', and the next worker goes on from its work. A submission is withdrawn. What runs are doing on its parts is stopped too. The run itself goes on with other tasks.",
  operands: ['[ID...]'],
  flags: {
    all: toggle('Stop all that runs are working on, reviewing or about to land'),
    ...REASON_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff stop login --reason "Wrong approach"', 'git handoff stop --all'],
  async run({ flags, operands: tasks }, invocation) {
    const request = { tasks, all: flags.all, reason: flags.reason, ...writeOptions(flags) };
    const context = await invocation.connect();
    const data = await stop(context, request);
    await withdrawPullRequests(context, data.stopped);
    const text = lines(
      ...data.stopped
        .filter((task) => !data.parts.includes(task))
        .map((task) => `Stopped '${task}'. To go on from its work, run: git handoff reopen ${task}`),
      data.parts.length > 0 && `These parts were stopped too, and are reopened with it: ${listOf(data.parts)}`,
      data.stopped.length === 0 && 'There was nothing to stop.',
      flags.all && 'A run that is at work still starts other ready tasks. To end it, press Ctrl+C there.',
    );
    return { data, text };
  },
});
