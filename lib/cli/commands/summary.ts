import { summary } from '../../reporting/summary.js';
import { defineCommand } from '../command.js';
import { repeatable } from '../flags.js';

export default defineCommand({
  group: 'Review',
  summary: 'Print the tasks, handoffs and evidence behind some commits, as Markdown',
  description: 'It is meant for a pull request. Tasks are found by content, so amend and squash do not lose them.',
  operands: ['RANGE'],
  flags: { task: repeatable('Also include this task') },
  reads: 'the ledger and the commits',
  writes: 'nothing',
  examples: ['git handoff summary main..HEAD'],
  async run({ operands: [range], flags }, invocation) {
    const data = await summary(await invocation.connect(), { range: range as string, tasks: flags.task });
    return { data, text: data.markdown.trimEnd() };
  },
});
