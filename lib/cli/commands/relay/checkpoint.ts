import { LIMITS } from '../../../limits.js';
import { relayCheckpoint } from '../../../relay/checkpoint.js';
import { checkpointText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';
import { atMostOne, text, toggle } from '../../flags.js';

export default defineCommand({
  group: 'Relay',
  summary: 'Read, correct or forget what your next stage continues from',
  description: 'It also shows the private receipt of each run. Without a checkpoint, your next stage is refused.',
  operands: ['[RELAY]'],
  flags: {
    'text-file': text("Replace the checkpoint with this file, or '-'"),
    forget: toggle('Remove the checkpoint'),
  },
  reads: 'the ledger, and the private checkpoint and receipts',
  writes: 'the private checkpoint, if asked to',
  examples: ['git handoff relay checkpoint guide', 'git handoff relay checkpoint guide --text-file corrected.md'],
  async run({ flags: { 'text-file': path, forget }, operands: [relay] }, invocation) {
    atMostOne({ '--text-file': path, '--forget': forget });
    const corrected = path === undefined ? path : await invocation.readText(path, 'the checkpoint', LIMITS.checkpoint);
    const data = await relayCheckpoint(await invocation.connect(), { relay, text: corrected, forget });
    return { data, text: forget ? 'Forgot the checkpoint.' : checkpointText(data) };
  },
});
