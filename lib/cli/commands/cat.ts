import { cat } from '../../actions/evidence/cat.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Evidence',
  summary: 'Print the exact bytes of a report',
  operands: ['SHA256'],
  reads: 'the ledger and the report',
  writes: 'nothing',
  examples: ['git handoff cat 3fa9c1d2e07b'],
  async run({ operands: [digest = ''] }, invocation) {
    const { sha256, content } = await invocation.perform('cat', cat, { sha256: digest });
    return {
      data: invocation.output.json ? { sha256, bytes: content.length, base64: content.toString('base64') } : {},
      text: content,
    };
  },
});
