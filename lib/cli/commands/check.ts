import { check } from '../../reporting/check-commit.js';
import { checkText } from '../../views/review-text.js';
import { defineCommand } from '../command.js';
import { repeatable, text } from '../flags.js';

export default defineCommand({
  group: 'Review',
  summary: "Check that a commit's content has signed, passing evidence",
  description:
    'It needs no key and runs no command. It exits 0 only if the latest run of each required command on that content passed, and 1 otherwise, also when nothing is required. Under a policy, a commit that is not on the target also needs its approvals.',
  operands: ['[REV]'],
  flags: {
    require: repeatable('A command to ask for, in this folder, in place of those that the tasks require'),
    expect: text('Refuse any store but the one with this id'),
  },
  reads: 'the ledger and the commit',
  writes: 'nothing',
  examples: ['git handoff check', 'git handoff check HEAD --require "npm test"'],
  async run({ operands: [revision], flags }, invocation) {
    const data = await check(await invocation.connect(), { revision, expect: flags.expect, require: flags.require });
    return { data, text: checkText(data), exit: data.passed ? 0 : 1 };
  },
});
