import { keepCheckpoint } from '../../ledger/checkpoints/make.js';
import { prune } from '../../upkeep/prune.js';
import { lines, shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { atMostOne, duration, toggle } from '../flags.js';

export default defineCommand({
  group: 'Store',
  summary: "Remove finished tasks' carried work, and settled intents",
  description: 'It never removes what an unfinished task points at.',
  flags: {
    'dry-run': toggle('Only say what would be removed'),
    'reports-older-than': duration("Also remove finished tasks' private reports of at least this age, such as 30d", {
      needsUnit: true,
    }),
    auto: toggle('Only replace the checkpoint, if that is due; writes start this by themselves'),
    offline: toggle('Leave the home remote alone'),
  },
  reads: 'the ledger and the private folder',
  writes: 'the work refs and the checkpoint, here and at the home remote, and the private folder',
  examples: ['git handoff prune --dry-run', 'git handoff prune --reports-older-than 30d'],
  async run({ flags }, invocation) {
    if (flags.auto) {
      atMostOne({ '--auto': true, '--dry-run': flags['dry-run'], '--reports-older-than': flags['reports-older-than'] });
      await keepCheckpoint(await invocation.connect(), { offline: flags.offline });
      return { data: { dryRun: false, work: [], intents: [], reports: [] }, text: '' };
    }
    const data = await prune(await invocation.connect(), {
      dryRun: flags['dry-run'],
      reportsOlderThanMs: flags['reports-older-than'],
      offline: flags.offline,
    });
    const removed = [
      ...data.work.map((commit) => `carried work ${shortId(commit)}`),
      ...data.intents.map((operation) => `settled intent ${operation}`),
      ...data.reports.map((digest) => `private report ${shortId(digest)}`),
    ];
    const verb = data.dryRun ? 'Would remove' : 'Removed';
    return { data, text: lines(...removed.map((what) => `${verb} ${what}`)) || 'Nothing to prune.' };
  },
});
