import { log } from '../../actions/tasks/log.js';
import { entryTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { LIMIT_FLAG, repeatable } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Show what happened, to one task or to all',
  operands: ['[ID]'],
  flags: { type: repeatable('Only envelopes of this type, such as claim'), ...LIMIT_FLAG },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff log login', 'git handoff log --type yield --json'],
  async run({ flags: { type, limit }, operands: [task] }, invocation) {
    const data = await invocation.perform('log', log, {
      task,
      types: type?.flatMap((each) => each.split(',')),
      limit,
    });
    return {
      data,
      text: lines(
        data.more && "Older entries are left out; add '--limit 0' to see all.",
        entryTable(data.entries, new Date(), '', invocation.output.columns),
      ),
    };
  },
});
