import { readMemory } from '../../../agents/memory.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Print an entry of your private memory',
  operands: ['NAME'],
  reads: 'your memory',
  writes: 'nothing',
  examples: ['git handoff memory read test-setup --as claude'],
  async run({ operands: [name = ''] }, invocation) {
    const data = await invocation.perform('memory read', readMemory, { name });
    return { data, text: data.text.replace(/\n$/, '') };
  },
});
