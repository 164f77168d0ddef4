import { exportRelay } from '../../../relay/exchange.js';
import { defineCommand } from '../../command.js';
import { required } from '../../flags.js';
import { OUTPUT_FLAG, writeOutput } from '../../relay-files.js';

export default defineCommand({
  group: 'Relay',
  summary: 'Write the definition and the signed replies to a file for your peer',
  operands: ['[RELAY]'],
  flags: OUTPUT_FLAG,
  reads: 'the ledger',
  writes: 'a new file',
  examples: ['git handoff relay export guide --output draft.json'],
  async run({ flags, operands: [name] }, invocation) {
    const path = required('--output', flags.output);
    const { relay, document } = await exportRelay(await invocation.connect(), { relay: name });
    return writeOutput(invocation, path, relay, `${JSON.stringify(document, null, 2)}\n`);
  },
});
