import { ready } from '../../actions/queue/ready.js';
import { sharingLine } from '../../views/status-text.js';
import { taskTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { LIMIT_FLAG, repeatable } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'List what can start now',
  description:
    'Open or expired tasks with nothing unfinished before them, and handoffs that wait for you, by priority and then age.',
  flags: { label: repeatable('Only tasks with this label'), ...LIMIT_FLAG },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff ready', 'git handoff ready --label backend --as codex'],
  async run({ flags: { label, limit } }, invocation) {
    const data = await invocation.perform('ready', ready, { labels: label, limit });
    const now = new Date();
    const hidden = data.total - data.tasks.length;
    return {
      data,
      text: lines(
        taskTable(data.tasks, now, '', invocation.output.columns) || 'Nothing is ready.',
        hidden > 0 && `${hidden} more are ready; add '--limit 0' to see all.`,
        data.sharing && sharingLine(data.sharing, now),
      ),
    };
  },
});
