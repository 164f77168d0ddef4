import { wait } from '../../actions/worktrees/wait.js';
import type { ChildResultView } from '../../generated/types.js';
import { evidenceRow } from '../../views/task-text.js';
import { lines, oneLine, quoted } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { duration, HOLDER_FLAGS, holderOptions } from '../flags.js';

const NAMED_PATHS = 20;

export default defineCommand({
  group: 'Worktrees',
  summary: 'Wait for a child task to end, and take its result',
  description:
    "Each result is delivered once, and stays readable in 'show'. It exits 3 when the time is up, which cancels nothing, and at once when no child is left to wait for.",
  operands: ['[PARENT]'],
  flags: { timeout: duration('How long to wait; 0 looks once (default 10m)'), ...HOLDER_FLAGS },
  reads: 'the ledger, and the home remote if there is one',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff wait login --timeout 30m'],
  async run({ flags, operands: [task] }, invocation) {
    const data = await wait(await invocation.connect(), { ...holderOptions(flags), task, timeoutMs: flags.timeout });
    const again = data.receipt.replayed && `Operation '${data.receipt.operation}' had already delivered this:`;
    return { data, text: lines(again, ...data.results.map(resultText)) };
  },
});

function resultText({ task, outcome, agent, text, evidence, changedPaths }: ChildResultView): string {
  const section = (heading: string, rows: string[]): string | false =>
    rows.length > 0 && `  ${heading}\n${quoted(rows.join('\n'), '    ')}`;
  const more = changedPaths.length - NAMED_PATHS;
  return lines(
    `'${task}' was ${outcome} by ${oneLine(agent)}.`,
    text && quoted(text, '  '),
    section(
      'Evidence',
      evidence.map((each) => evidenceRow(each).join('  ')),
    ),
    section('Changed paths', changedPaths.slice(0, NAMED_PATHS)),
    more > 0 && `    and ${more} more, which --json lists`,
  );
}
