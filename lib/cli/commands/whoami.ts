import { whoami } from '../../upkeep/whoami.js';
import { table } from '../../views/table.js';
import { lines } from '../../views/text.js';
import { trustCommand } from '../../views/trust.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Sharing',
  summary: "Show your agent name and this machine's key",
  reads: 'the key and the ledger',
  writes: "the machine's key, if there is none yet",
  examples: ['git handoff whoami'],
  async run(_, invocation) {
    const data = await invocation.perform('whoami', whoami, {});
    const { agent, fingerprint, publicKey, store, trusted, admin } = data;
    const standing = trusted ? `may write${admin ? ', and is an admin' : ''}` : 'may only read';
    const facts = [
      ['Agent', agent],
      ['Fingerprint', fingerprint],
      ['Public key', publicKey],
      ['Store', store ? `${store}: this key ${standing}` : 'none here'],
    ];
    return {
      data,
      text: lines(
        table(facts),
        store !== null && !trusted && `\nTo let it write, an admin runs:\n  ${trustCommand(publicKey, agent)}`,
      ),
    };
  },
});
