import { wait } from '../../actions/worktrees/wait.js';
import { resultText } from '../../views/task-text.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { duration, HOLDER_FLAGS, holderOptions } from '../flags.js';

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
