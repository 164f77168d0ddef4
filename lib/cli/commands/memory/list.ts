import { listMemory } from '../../../agents/memory.js';
import { memoryTable } from '../../../views/memory-text.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Agents',
  summary: 'List the entries of your private memory',
  description: 'Each agent name has its own library in this clone. No ref holds it, so it is never pushed.',
  reads: 'your memory',
  writes: 'nothing',
  examples: ['git handoff memory list --as claude'],
  async run(_, invocation) {
    const data = await invocation.perform('memory list', listMemory, {});
    return { data, text: memoryTable(data, new Date()) };
  },
});
