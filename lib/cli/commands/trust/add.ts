import { trustKey } from '../../../sharing/trust.js';
import { defineCommand } from '../../command.js';
import { required, text, toggle, WRITE_FLAGS, writeOptions } from '../../flags.js';
import { readPublicKey } from '../../public-key.js';

export default defineCommand({
  group: 'Sharing',
  summary: "Let another machine's key write",
  description:
    "KEY is the public key that 'git handoff whoami' prints there, or a file that holds it. Only an admin may.",
  operands: ['KEY...'],
  flags: {
    name: text('What to call the key (required)'),
    admin: toggle('Let it add and revoke keys too'),
    ...WRITE_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff trust add laptop.pub --name laptop'],
  async run({ flags, operands }, invocation) {
    const name = required('--name', flags.name);
    const publicKey = await readPublicKey(invocation, operands.join(' '));
    const data = await trustKey(await invocation.connect(), {
      publicKey,
      name,
      admin: flags.admin,
      ...writeOptions(flags),
    });
    return {
      data,
      text: `Trusted ${data.key.fingerprint} as '${data.key.name}'${data.key.admin ? ', an admin' : ''}.`,
    };
  },
});
