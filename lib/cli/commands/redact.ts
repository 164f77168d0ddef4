import { redact } from '../../sharing/redact.js';
import { lines } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { REASON_FLAG, required, WRITE_FLAGS, writeOptions } from '../flags.js';

export default defineCommand({
  group: 'Evidence',
  summary: "Remove a report's bytes from every clone",
  description: "It needs an admin's key. The record of the capture stays, and so 'verify' still passes.",
  operands: ['SHA256'],
  flags: { ...REASON_FLAG, ...WRITE_FLAGS },
  reads: 'the ledger and the reports',
  writes: 'the ledger, and the reports ref with its history, here and at the home remote',
  examples: ['git handoff redact 3fa9c1d2e07b --reason "It holds customer records"'],
  async run({ flags, operands: [sha256 = ''] }, invocation) {
    const reason = required('--reason', flags.reason);
    const data = await redact(await invocation.connect(), { sha256, reason, ...writeOptions(flags) });
    return {
      data,
      text: lines(
        `Redacted report ${data.sha256}. Every other clone drops it at its next sync.`,
        'A host, a fork or a backup may keep the bytes, so replace any secret that they held.',
        "git keeps them on this disk until 'git gc --prune=now'. If you publish a review branch, publish it again.",
      ),
    };
  },
});
