import { land } from '../../landing/land.js';
import { landText } from '../../views/landing-text.js';
import { defineCommand } from '../command.js';
import { atMostOne, duration, toggle, WRITE_FLAGS } from '../flags.js';

export default defineCommand({
  group: 'Landing',
  summary: 'Merge approved work onto the target, test it, and move the target',
  description:
    'It lands the named tasks, or the one that you hold, or else the whole queue. A task that you hold is submitted first. It runs the required commands of the project and of those tasks on this machine, once for the whole batch. It exits 1 if a task was sent back, and 3 if none could be tried.',
  operands: ['[ID...]'],
  flags: {
    rebase: toggle("Keep each task's commits"),
    squash: toggle('Make one commit of each task (default, unless the policy says otherwise)'),
    timeout: duration('Fail a command that takes longer than this (default 1h)'),
    'allow-secret': WRITE_FLAGS['allow-secret'],
  },
  reads: 'the ledger, the submitted commits, and the policy on the target',
  writes:
    'the target and the ledger, at the home remote if there is one; a scratch worktree; the commands may write anything',
  examples: ['git handoff land', 'git handoff land login --rebase'],
  async run({ flags, operands: tasks }, invocation) {
    const { output } = invocation;
    atMostOne({ '--rebase': flags.rebase, '--squash': flags.squash });
    const method = (['rebase', 'squash'] as const).find((each) => flags[each]);
    const request = { tasks, method, timeoutMs: flags.timeout, allowSecret: flags['allow-secret'] };
    const data = await land(await invocation.connect(), request, {
      signal: invocation.interruptions(),
      onProgress: (line) => output.json || output.tell(line),
    });
    return { data, text: landText(data), exit: data.returned.length > 0 || data.stopped ? 1 : 0 };
  },
});
