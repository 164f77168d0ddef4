import { sync } from '../../sharing/sync.js';
import { syncText } from '../../views/sharing-text.js';
import { defineCommand } from '../command.js';
import { text, toggle } from '../flags.js';

export default defineCommand({
  group: 'Sharing',
  summary: 'Fetch from the home remote, and push what it lacks',
  flags: {
    repair: toggle('After a rewind, put back what the remote has lost'),
    from: text('First take in another copy of the ledger: a bundle, a repository or a ref'),
    offline: toggle('With --from, do not go on to the home remote'),
  },
  reads: 'the home remote',
  writes: 'the ledger, the reports and the notes, here and at the home remote',
  examples: ['git handoff sync', 'git handoff sync --from sandbox.bundle'],
  async run({ flags: { repair, from, offline } }, invocation) {
    const data = await sync(await invocation.connect(), { repair, from, offline });
    return { data, text: syncText(data) };
  },
});
