import { reconcile } from '../../installation/diagnosis.js';
import { table } from '../../views/table.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Store',
  summary: 'Find out whether an operation of unknown outcome happened',
  description:
    'It only reads, and never repeats the operation. With no argument it judges every open intent. It exits 7 while an outcome is still unknown.',
  operands: ['[OPERATION]'],
  reads: 'the saved intents, the ledger and the home remote',
  writes: "nothing but what 'git fetch' would",
  examples: ['git handoff reconcile'],
  async run({ operands: [operation] }, invocation) {
    const data = await reconcile(await invocation.connect(), { operation });
    const rows = data.operations.map(({ operation: id, verb, outcome, detail }) => [
      id,
      verb,
      outcome.replaceAll('-', ' '),
      detail,
    ]);
    return {
      data,
      text: table(rows) || 'No operation is in doubt.',
      exit: data.operations.some(({ outcome }) => outcome === 'unknown') ? 7 : 0,
    };
  },
});
