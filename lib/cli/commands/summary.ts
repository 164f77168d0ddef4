import { invalid } from '../../errors.js';
import { homeOf, lastSync } from '../../ledger/sync/home.js';
import { MINUTE } from '../../limits.js';
import { morningReport } from '../../reporting/morning-report.js';
import { summary } from '../../reporting/summary.js';
import { reportMarkdown } from '../../views/pages/report.js';
import { reportText, SCREEN_COLUMNS } from '../../views/report-text.js';
import { relativeTime } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { atMostOne, repeatable, text, toggle } from '../flags.js';

export default defineCommand({
  group: 'Review',
  summary: 'Report what landed, what needs you and what it cost, or what is behind some commits',
  description:
    'Without RANGE it is the morning report, which fits one screen. With RANGE it prints the tasks, handoffs and evidence behind those commits as Markdown, for a pull request. Tasks are found by content, so amend and squash do not lose them.',
  operands: ['[RANGE]'],
  flags: {
    since: text('A duration such as 8h, or a time (default: a day before an agent last worked)'),
    markdown: toggle('Print the report as Markdown, with nothing left out'),
    task: repeatable('With RANGE, also include this task'),
  },
  reads: 'the ledger and the commits',
  writes: 'nothing',
  examples: [
    'git handoff summary --since 12h',
    'git handoff summary --since 22:00 --markdown',
    'git handoff summary main..HEAD',
  ],
  async run({ operands: [range], flags }, invocation) {
    atMostOne({ RANGE: range, '--since': flags.since });
    if (range !== undefined) {
      const data = await summary(await invocation.connect(), { range, tasks: flags.task });
      return { data, text: data.markdown.trimEnd() };
    }
    if (flags.task) throw invalid('usage', '--task needs a RANGE');
    const context = await invocation.connect();
    const data = await morningReport(context, { since: flags.since });
    const synced = homeOf(context.repository) && lastSync(context.repository);
    if (synced && context.now().getTime() - synced.getTime() > MINUTE)
      context.warn(
        `this clone last synced ${relativeTime(synced.toISOString(), context.now())}; for later work of other machines, run 'git handoff sync'`,
      );
    if (flags.markdown) return { data, text: reportMarkdown(data).trimEnd() };
    const { columns } = invocation.output;
    return { data, text: reportText(data, { columns: Number.isFinite(columns) ? columns : SCREEN_COLUMNS }) };
  },
});
