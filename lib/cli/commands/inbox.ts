import { inbox } from '../../actions/handoff/inbox.js';
import { fit } from '../../views/table.js';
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
    const performer = await invocation.performer();
    const data = await performer.perform('inbox', inbox, { all });
    const { columns } = invocation.output;
    const rows = taskTable(data.tasks, new Date(), '', columns).split('\n');
    const items = data.tasks.map(({ handoff }, index) =>
      lines(rows[index], handoff?.next ? quoted(oneLine(handoff.next, 200), '  ') : null),
    );
    return {
      data,
      text:
        fit(items.join('\n'), columns) ||
        (all ? 'No handoff is waiting.' : `No handoff is waiting for ${performer.agent}.`),
    };
  },
});
