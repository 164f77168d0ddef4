import { ALL_STATES, list } from '../../actions/tasks/list.js';
import { taskTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { choose, LIMIT_FLAG, repeatable, text, toggle, valued } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'List tasks',
  flags: {
    all: toggle('Include tasks that have ended'),
    state: valued(`Only these states, separated by commas: ${ALL_STATES.join(', ')}`, (states) =>
      states.split(',').map((state) => choose(state, ALL_STATES)),
    ),
    label: repeatable('Only tasks with this label'),
    search: text('Only tasks with this text in their name, title, body or notes'),
    ...LIMIT_FLAG,
  },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff list', 'git handoff list --all --search redirect'],
  async run({ flags: { all, state, label, search, limit } }, invocation) {
    const data = await list(await invocation.connect(), { all, states: state, labels: label, search, limit });
    const hidden = data.total - data.tasks.length;
    return {
      data,
      text: lines(
        taskTable(data.tasks, new Date(), '', invocation.output.columns) || 'No tasks.',
        hidden > 0 && `${hidden} more; add '--limit 0' to see all.`,
      ),
    };
  },
});
