import { forgetMemory } from '../../../agents/memory.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Delete an entry of your private memory',
  operands: ['NAME'],
  reads: 'your memory',
  writes: 'your memory; no copy is kept',
  examples: ['git handoff memory forget test-setup --as claude'],
  async run({ operands: [name = ''] }, invocation) {
    const data = await invocation.perform('memory forget', forgetMemory, { name });
    return { data, text: `Forgot '${name}'.` };
  },
});
