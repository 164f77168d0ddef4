import { once } from 'node:events';
import { serveRelay } from '../../../relay/a2a/serve.js';
import { whatNext } from '../../../relay/text.js';
import { plural } from '../../../views/text.js';
import { defineCommand } from '../../command.js';
import { required, WRITE_FLAGS, wholeNumber } from '../../flags.js';
import { readToken, TOKEN_FLAG } from '../../relay-files.js';

export default defineCommand({
  group: 'Relay',
  summary: 'Exchange stages with your peer over A2A, on loopback',
  description:
    "It prints its URL, then imports what the peer sends and answers with this side's export, until Ctrl+C. It accepts no new task, and starts no model.",
  operands: ['[RELAY]'],
  flags: {
    port: wholeNumber('The port to listen on; 0 picks a free one'),
    ...TOKEN_FLAG,
    'allow-secret': WRITE_FLAGS['allow-secret'],
  },
  reads: 'the token file and the ledger',
  writes: 'the ledger',
  examples: ['git handoff relay serve guide --port 0 --token-file token'],
  async run({ flags, operands: [name] }, invocation) {
    const { output } = invocation;
    const port = required('--port', flags.port);
    const token = await readToken(invocation, flags['token-file']);
    const { close, ...data } = await serveRelay(await invocation.connect(), {
      relay: name,
      port,
      token,
      allowSecret: flags['allow-secret'],
      onImport: ({ imported, relay }) => {
        if (imported > 0) output.tell(`Imported ${plural(imported, 'stage')}. ${whatNext(relay)}`);
      },
    });
    const stopped = once(invocation.interruptions(), 'abort');
    // The reply is printed now, since the URL is of no use once the server stops. What follows is only for people.
    output.succeed({ data, text: `Serving '${data.relay}' until Ctrl+C, at ${data.url}` });
    output.json = false;
    await stopped;
    await close();
    return { data, text: '' };
  },
});
