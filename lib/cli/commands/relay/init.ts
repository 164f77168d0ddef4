import { LIMITS } from '../../../limits.js';
import { initRelay } from '../../../relay/init.js';
import { relayText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';
import { required, text, valued, WRITE_FLAGS, writeOptions } from '../../flags.js';
import { readPublicKey } from '../../public-key.js';

export default defineCommand({
  group: 'Relay',
  summary: "Pin a relay's stages, your part in them, and your peer's key",
  description:
    'Both sides run it with the same task file, and compare the digest that it prints. The key is trusted for this relay only. It starts no model, and never replaces what was pinned.',
  flags: {
    'task-file': text("The agreed definition, as JSON, or '-'"),
    principal: text('The participant that this side speaks for'),
    peer: valued(
      "NAME=KEY: the other participant, and the public key that 'whoami' prints there, or a file of it",
      peerOf,
    ),
    ...WRITE_FLAGS,
  },
  reads: 'the task file and the ledger',
  writes: 'the ledger',
  examples: ['git handoff relay init --task-file guide.json --principal claude --peer codex=codex.pub'],
  async run({ flags }, invocation) {
    const principal = required('--principal', flags.principal);
    const { name, key } = required('--peer', flags.peer);
    const path = required('--task-file', flags['task-file']);
    const definition = await invocation.readJson(path, 'the task file', LIMITS.text);
    const peer = { name, publicKey: await readPublicKey(invocation, key) };
    const data = await initRelay(await invocation.connect(), { definition, principal, peer, ...writeOptions(flags) });
    return { data, text: relayText(data.relay) };
  },
});

function peerOf(value: string): { name: string; key: string } {
  const [, name, key] = /^(.+?)=(.+)$/s.exec(value) ?? [];
  if (!name || !key) throw new Error('must be NAME=KEY');
  return { name, key };
}
