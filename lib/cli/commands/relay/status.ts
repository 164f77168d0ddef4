import { relayStatus } from '../../../relay/status.js';
import { relayText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Relay',
  summary: "Show a relay's stages, and whose turn it is",
  operands: ['[RELAY]'],
  reads: 'the ledger and the private receipts',
  writes: 'nothing',
  examples: ['git handoff relay status guide'],
  async run({ operands: [relay] }, invocation) {
    const data = await relayStatus(await invocation.connect(), { relay });
    return { data, text: relayText(data.relay) };
  },
});
