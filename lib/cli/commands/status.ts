import { status } from '../../upkeep/status.js';
import { statusText } from '../../views/status-text.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Store',
  summary: 'Show what needs a person, what you hold and what is waiting',
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff status'],
  async run(_, invocation) {
    const data = await invocation.perform('status', status, {});
    return { data, text: statusText(data, new Date(), invocation.output.columns) };
  },
});
