import { voidCommit } from '../../../sharing/trust.js';
import { shortId } from '../../../views/text.js';
import { defineCommand } from '../../command.js';
import { REASON_FLAG, WRITE_FLAGS, writeOptions } from '../../flags.js';

export default defineCommand({
  group: 'Sharing',
  summary: 'Accept that a rejected ledger commit has no effect',
  description:
    'An invalid commit from a trusted key stops all writes until an admin voids it, together with any that were built on it.',
  operands: ['COMMIT'],
  flags: { ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if there is one',
  examples: ['git handoff trust void 4f2a91c'],
  async run({ flags, operands: [commit = ''] }, invocation) {
    const data = await voidCommit(await invocation.connect(), { commit, reason: flags.reason, ...writeOptions(flags) });
    return { data, text: `Voided ${data.commits.map((each) => shortId(each)).join(', ')}.` };
  },
});
