import { inspect } from '../../actions/handoff/inspect.js';
import { defineCommand } from '../command.js';
import { BUDGET_FLAG } from '../flags.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'Check a handoff and read its brief, without taking it',
  description:
    'It reports the signature, the definition, the reports, the age and any drift separately. It exits 1 if the signature is bad or a report is corrupt.',
  operands: ['[ID]'],
  flags: BUDGET_FLAG,
  reads: 'the ledger, the reports and the working files',
  writes: 'nothing',
  examples: ['git handoff inspect login'],
  async run({ flags: { budget }, operands: [task] }, invocation) {
    const data = await invocation.perform('inspect', inspect, { task, budget });
    const { signature, reports } = data.handoff.checks;
    return { data, text: data.brief, exit: signature.status === 'invalid' || reports.status === 'corrupt' ? 1 : 0 };
  },
});
