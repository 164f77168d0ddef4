import { listKeys } from '../../../sharing/trust.js';
import { table } from '../../../views/table.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Sharing',
  summary: 'List the keys that may write, and those that were revoked',
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff trust list'],
  async run(_, invocation) {
    const data = await listKeys(await invocation.connect());
    return {
      data,
      text: table(
        data.keys.map(({ fingerprint, name, admin, revoked }) => [
          fingerprint,
          revoked ? 'revoked' : admin ? 'admin' : 'writer',
          name,
        ]),
      ),
    };
  },
});
