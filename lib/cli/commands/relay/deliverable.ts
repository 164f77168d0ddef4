import { relayStatus } from '../../../relay/status.js';
import { deliverableMarkdown } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';
import { required } from '../../flags.js';
import { OUTPUT_FLAG, writeOutput } from '../../relay-files.js';

export default defineCommand({
  group: 'Relay',
  summary: 'Write the contributions, in order and attributed, as Markdown',
  operands: ['[RELAY]'],
  flags: OUTPUT_FLAG,
  reads: 'the ledger',
  writes: 'a new file',
  examples: ['git handoff relay deliverable guide --output guide.md'],
  async run({ flags, operands: [name] }, invocation) {
    const path = required('--output', flags.output);
    const { relay } = await relayStatus(await invocation.connect(), { relay: name });
    return writeOutput(invocation, path, relay, deliverableMarkdown(relay));
  },
});
