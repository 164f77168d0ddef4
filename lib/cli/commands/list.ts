import { list } from '../../actions/tasks/list.js';
import type { Stage } from '../../generated/types.js';
import { ALL_STATES } from '../../model/state.js';
import { STAGES } from '../../views/overview.js';
import { taskTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { choose, LIMIT_FLAG, oneOf, repeatable, text, toggle, valued } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'List tasks, with what each waits for',
  flags: {
    all: toggle('Include tasks that have ended'),
    state: valued(`Only these states, separated by commas: ${ALL_STATES.join(', ')}`, (states) =>
      states.split(',').map((state) => choose(state, ALL_STATES)),
    ),
    label: repeatable('Only tasks with this label'),
    parent: text('Only the children of this task'),
    agent: text('Only tasks that this agent holds or has held, or that are handed off to it'),
    stage: oneOf('Only submissions at this stage', Object.keys(STAGES) as Stage[]),
    search: text('Only tasks with this text in their title, body, notes, decisions, results or reasons'),
    ...LIMIT_FLAG,
  },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff list', 'git handoff list --all --search redirect'],
  async run({ flags: { all, state, label, parent, agent, stage, search, limit } }, invocation) {
    const data = await invocation.perform('list', list, {
      all,
      states: state,
      labels: label,
      parent,
      agent,
      stage,
      search,
      limit,
    });
    const hidden = data.total - data.tasks.length;
    return {
      data,
      text: lines(
        taskTable(data.tasks, new Date(), '', invocation.output.columns) || 'No tasks.',
        hidden > 0 && `${hidden} more; add '--limit 0' to see all.`,
        (data.ended ?? 0) > 0 && `${data.ended} more among the tasks that have ended; add '--all'.`,
      ),
    };
  },
});
