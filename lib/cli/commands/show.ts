import { show } from '../../actions/tasks/show.js';
import { showText } from '../../views/show-text.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Show a task with its notes, evidence and dependency tree',
  description: 'The text keeps within 20 kB, and says what it left out. --json is always whole.',
  operands: ['[ID]'],
  flags: { full: toggle('Leave nothing out') },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff show login'],
  async run({ flags: { full }, operands: [task] }, invocation) {
    const data = await invocation.perform('show', show, { task });
    return { data, text: showText(data, new Date(), { full, columns: invocation.output.columns }) };
  },
});
