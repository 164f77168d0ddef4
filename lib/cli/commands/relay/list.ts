import { listRelays } from '../../../relay/status.js';
import { relayListText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Relay',
  summary: "List this store's relays",
  reads: 'the ledger and the private receipts',
  writes: 'nothing',
  examples: ['git handoff relay list'],
  async run(_input, invocation) {
    const data = await listRelays(await invocation.connect());
    return { data, text: relayListText(data.relays) };
  },
});
