import { show } from '../../actions/tasks/show.js';
import { dependencyTreeText } from '../../views/dependency-tree.js';
import { fit, table } from '../../views/table.js';
import { section, taskText } from '../../views/task-text.js';
import { lines, oneLine } from '../../views/text.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Show a task with its notes, evidence and dependency tree',
  operands: ['[ID]'],
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff show login'],
  async run({ operands: [task] }, invocation) {
    const data = await show(await invocation.connect(), { task });
    const dependents = data.dependents.map(({ id, state, title }) => [id, state, oneLine(title, 60)]);
    return {
      data,
      text: lines(
        taskText(data.task, new Date(), data.reason),
        section('Waits for', fit(dependencyTreeText(data.tree, '  '), invocation.output.columns)),
        section('Comes before', table(dependents, '  ', invocation.output.columns)),
      ),
    };
  },
});
