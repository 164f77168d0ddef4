import { followTail } from '../../reporting/tail/follow.js';
import { tail } from '../../reporting/tail/tail.js';
import { defineCommand } from '../command.js';
import { toggle, wholeNumber } from '../flags.js';

export default defineCommand({
  group: 'Landing',
  summary: "Show what a task's agent says and does, and what its checks print",
  description:
    "It shows the latest attempt, and the checks and reviews that followed it. The values of secrets are masked. Of an attempt on another machine it shows what 'run --share-logs' has shared. With --follow and --json it prints its one reply when the task rests.",
  operands: ['ID'],
  flags: {
    follow: toggle('Keep printing until the task has landed, or waits for a person'),
    all: toggle('Show the earlier attempts too'),
    lines: wholeNumber('Show this many last lines of each agent and command; 0 gives all that is kept'),
  },
  reads: "this clone's logs, and the ledger, here and at the home remote",
  writes: 'nothing',
  examples: ['git handoff tail login', 'git handoff tail login --follow', 'git handoff tail login --all --lines 0'],
  async run({ flags: { follow, all, lines }, operands: [task = ''] }, invocation) {
    const { output } = invocation;
    const context = await invocation.connect();
    const request = { task, all, lines };
    if (follow) {
      const stop = new AbortController();
      const signal = invocation.interruptions(stop, 300);
      const onText = (text: string): void => {
        if (!output.json && !output.line(output.styled(text))) stop.abort();
      };
      await followTail(context, request, { signal, onText });
      if (!output.json) return { data: {}, text: '' };
    }
    const data = await tail(context, request);
    return { data, text: data.text };
  },
});
