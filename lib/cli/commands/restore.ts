import { shellLine } from '../../model/command-line.js';
import { restore } from '../../upkeep/restore.js';
import { lines, plural, shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Store',
  summary: 'Add what a backup has and this clone lacks',
  description: 'The whole file is checked first. Newer tasks, newer private files and an existing key all stay.',
  operands: ['FILE'],
  reads: 'FILE',
  writes: "the store's refs and the private folder, and the key if the backup has one and this machine has none",
  examples: ['git handoff restore ../project.handoff'],
  async run({ operands: [file = ''] }, invocation) {
    const data = await restore(await invocation.connect(), { file });
    return {
      data,
      text: lines(
        `Restored ${plural(data.received, 'operation')} and ${plural(data.files, 'private file')} of store ${shortId(data.store)}.`,
        data.key && `Restored the key ${data.key}.`,
        data.remote && `To share it again, run: git handoff init --remote ${shellLine([data.remote])}`,
      ),
    };
  },
});
