import { log } from '../../actions/tasks/log.js';
import { foldRenewals } from '../../views/log-text.js';
import { entryTable } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { LIMIT_FLAG, repeatable, text } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Show what happened, to one task or to all',
  description: "The text gives each claim's renewals as one line. --json and --type renew give each.",
  operands: ['[ID]'],
  flags: {
    type: repeatable('Only envelopes of this type, such as claim'),
    since: text('Only since then: a duration such as 8h, or a time'),
    ...LIMIT_FLAG,
  },
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff log login', 'git handoff log --since 8h', 'git handoff log --type yield --json'],
  async run({ flags: { type, since, limit }, operands: [task] }, invocation) {
    const data = await invocation.perform('log', log, {
      task,
      types: type?.flatMap((each) => each.split(',')),
      since,
      limit,
    });
    const entries = type ? data.entries : foldRenewals(data.entries);
    return {
      data,
      text: lines(
        data.more && "Older entries are left out; add '--limit 0' to see all.",
        entryTable(entries, new Date(), '', invocation.output.columns),
      ),
    };
  },
});
