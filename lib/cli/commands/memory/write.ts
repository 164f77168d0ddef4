import { writeMemory } from '../../../agents/memory.js';
import { LIMITS } from '../../../limits.js';
import { defineCommand } from '../../command.js';
import { atMostOne, required, text } from '../../flags.js';

export default defineCommand({
  group: 'Agents',
  summary: 'Make or correct an entry of your private memory',
  description: "It replaces the whole entry. A TEXT of '-' is read from standard input.",
  operands: ['NAME', '[TEXT]'],
  flags: { file: text("Read the entry from a file, or '-'") },
  reads: 'nothing',
  writes: 'your memory, which no ref holds',
  examples: ['git handoff memory write test-setup "The API tests need the database container" --as claude'],
  async run({ flags, operands: [name = '', typed] }, invocation) {
    atMostOne({ TEXT: typed, '--file': flags.file });
    const file = typed === '-' ? typed : flags.file;
    const entry = file === undefined ? typed : await invocation.readText(file, 'the text', LIMITS.text);
    const data = await invocation.perform('memory write', writeMemory, { name, text: required('TEXT', entry) });
    return { data, text: `Saved '${name}' in the memory of '${data.agent}'.` };
  },
});
