import { formatBytes } from '../../limits.js';
import { backup } from '../../upkeep/backup.js';
import { lines, plural } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Store',
  summary: "Copy the store's refs and private state to one file, and check the copy",
  operands: ['FILE'],
  flags: {
    'include-key': toggle("Also this machine's private key, unencrypted"),
    force: toggle('Replace FILE if it exists'),
  },
  reads: "the store's refs and the private folder",
  writes: 'FILE, which only you can read',
  examples: ['git handoff backup ../project.handoff'],
  async run({ flags, operands: [file = ''] }, invocation) {
    const data = await backup(await invocation.connect(), {
      file,
      includeKey: flags['include-key'],
      force: flags.force,
    });
    return {
      data,
      text: lines(
        `Backed up ${plural(data.refs, 'ref')} and ${plural(data.files, 'private file')} to '${file}' (${formatBytes(data.bytes)}), and read them back.`,
        data.key
          ? `It holds the key ${data.key}: whoever has the file can sign as this machine.`
          : "This machine's key is not in it.",
      ),
    };
  },
});
