import { show } from '../../actions/tasks/show.js';
import { taskText } from '../../views/task-text.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Show a task with its notes and evidence',
  operands: ['[ID]'],
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff show login'],
  async run({ operands: [task] }, invocation) {
    const data = await show(await invocation.connect(), { task });
    return { data, text: taskText(data.task, new Date()) };
  },
});
