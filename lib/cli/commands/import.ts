import { importTasks } from '../../actions/transfer/import.js';
import { LIMITS } from '../../limits.js';
import { importText } from '../../views/import-text.js';
import { defineCommand } from '../command.js';
import { oneOf, required, WRITE_FLAGS, writeOptions } from '../flags.js';

export default defineCommand({
  group: 'Tasks',
  summary: "Bring in another tracker's issues, in one commit",
  description: 'Repeating it adds only what is new. A bad line is named by its number, and then nothing is written.',
  operands: ['FILE'],
  flags: { from: oneOf('The tracker that wrote the file', ['beads']), ...WRITE_FLAGS },
  reads: "the file, or standard input for '-', and the ledger",
  writes: 'the ledger',
  examples: ['git handoff import --from beads .beads/issues.jsonl'],
  async run({ flags, operands: [path = ''] }, invocation) {
    const from = required('--from beads', flags.from);
    const content = await invocation.readBytes(path, 'the imported file', LIMITS.importedFile);
    const data = await importTasks(await invocation.connect(), { from, content, ...writeOptions(flags) });
    return { data, text: importText(data) };
  },
});
