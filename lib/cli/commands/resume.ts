import { resume } from '../../actions/handoff/resume.js';
import { defineCommand } from '../command.js';
import { BUDGET_FLAG, REASON_FLAG, TTL_FLAG, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import { claimLine, taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'Check a handoff, claim its task and read the brief',
  operands: ['[ID]'],
  flags: {
    'acknowledge-degraded': toggle('Accept a recovered handoff, or one whose reports are not all here'),
    'acknowledge-drift': toggle('Accept that the working files or the task have changed since'),
    'acknowledge-stale': toggle('Accept a handoff that was observed over 24 hours ago'),
    apply: toggle('Lay the carried commits and files over this worktree, which must be clean'),
    ...TTL_FLAG,
    ...BUDGET_FLAG,
    ...REASON_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger, the reports and the working files',
  writes: 'the ledger, first at the home remote if there is one; with --apply, the working files, the index and HEAD',
  examples: ['git handoff resume login --as codex', 'git handoff resume login --apply'],
  async run({ flags, operands: [task] }, invocation) {
    const acknowledge = (['degraded', 'drift', 'stale'] as const).filter((caveat) => flags[`acknowledge-${caveat}`]);
    const { ttl, budget, reason } = flags;
    const data = await resume(await invocation.connect(), {
      task,
      acknowledge,
      apply: flags.apply,
      ttlMs: ttl,
      budget,
      reason,
      ...writeOptions(flags),
    });
    // Standard output is the brief alone, so that it keeps to its budget.
    if (!invocation.output.json)
      invocation.output.tell(taskOutcome(data, `Resumed ${claimLine(data)}.`).text as string);
    return { data, text: data.brief };
  },
});
