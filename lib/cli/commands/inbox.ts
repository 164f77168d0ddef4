import { inbox } from '../../actions/handoff/inbox.js';
import { fit } from '../../views/fit.js';
import { taskTable } from '../../views/task-text.js';
import { lines, oneLine, quoted } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'List the handoffs that you may resume',
  flags: { all: toggle('Include those that wait for other agents') },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff inbox --as codex'],
  async run({ flags: { all } }, invocation) {
    const context = await invocation.connect();
    const data = await inbox(context, { all });
    const items = data.tasks.map((task) =>
      lines(taskTable([task], new Date()), task.handoff?.next && quoted(oneLine(task.handoff.next, 200), '  ')),
    );
    return {
      data,
      text:
        fit(items.join('\n'), invocation.output.columns) ||
        (all ? 'No handoff is waiting.' : `No handoff is waiting for ${context.agent}.`),
    };
  },
});
