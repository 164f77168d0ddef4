import { sendRelay } from '../../../relay/a2a/send.js';
import { whatNext } from '../../../relay/text.js';
import { plural } from '../../../views/text.js';
import { defineCommand } from '../../command.js';
import { required, text, WRITE_FLAGS, writeOptions } from '../../flags.js';
import { readToken, TOKEN_FLAG } from '../../relay-files.js';

export default defineCommand({
  group: 'Relay',
  summary: "Send your export to the peer's 'relay serve', and import its answer",
  description: 'It sends once. If the answer is lost it exits 7, and names the operation to reconcile.',
  operands: ['[RELAY]'],
  flags: { url: text("The loopback URL that 'relay serve' printed"), ...TOKEN_FLAG, ...WRITE_FLAGS },
  reads: 'the token file and the ledger',
  writes: "the peer's ledger and this one",
  examples: ['git handoff relay send guide --url http://127.0.0.1:8417/ --token-file token'],
  async run({ flags, operands: [relay] }, invocation) {
    const url = required('--url', flags.url);
    const path = flags['token-file'];
    const token = await readToken(invocation, path);
    const request = { relay, url, token, tokenFile: path === '-' ? undefined : path, ...writeOptions(flags) };
    const data = await sendRelay(await invocation.connect(), request);
    const done = `Delivered ${plural(data.delivered, 'new stage')}, and imported ${data.imported}.`;
    return { data, text: `${done}\n${whatNext(data.relay)}` };
  },
});
