import { doctor } from '../../installation/diagnosis.js';
import { table } from '../../views/table.js';
import { defineCommand } from '../command.js';
import { toggle } from '../flags.js';

export default defineCommand({
  group: 'Store',
  summary: 'Check the set-up, and say how to mend what is wrong',
  description: 'Each check is ok, warn or fail. Only a fail makes it exit 1.',
  flags: {
    fix: toggle('Mend what is safe to mend: stale locks, the cache, permissions, hooks and fetch settings'),
    probe: toggle('Ask the home remote what it accepts, by pushing and deleting a test ref'),
  },
  reads: 'the repository, the key and the ledger',
  writes: 'nothing, without --fix or --probe',
  examples: ['git handoff doctor', 'git handoff doctor --fix'],
  async run({ flags: { fix, probe } }, invocation) {
    const data = await doctor(await invocation.connect(), { fix, probe });
    const rows = data.checks.flatMap(({ status, name, message, remedy }) => [
      [status, name, message],
      ...(remedy ? [['', '', `remedy: ${remedy}`]] : []),
    ]);
    return { data, text: table(rows), exit: data.checks.some(({ status }) => status === 'fail') ? 1 : 0 };
  },
});
