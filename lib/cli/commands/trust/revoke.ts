import { revokeKey } from '../../../sharing/trust.js';
import { defineCommand } from '../../command.js';
import { REASON_FLAG, WRITE_FLAGS, writeOptions } from '../../flags.js';

export default defineCommand({
  group: 'Sharing',
  summary: 'Stop a key from writing, from now on',
  description: 'What it wrote before stays valid, and so do its claims until they are taken over. Only an admin may.',
  operands: ['FINGERPRINT'],
  flags: { ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff trust revoke SHA256:lFq1… --reason "The laptop was lost"'],
  async run({ flags, operands: [fingerprint = ''] }, invocation) {
    const data = await revokeKey(await invocation.connect(), {
      fingerprint,
      reason: flags.reason,
      ...writeOptions(flags),
    });
    return { data, text: `Revoked ${data.key.fingerprint} ('${data.key.name}').` };
  },
});
