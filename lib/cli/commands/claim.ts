import { claim } from '../../actions/ownership/claim.js';
import { invalid } from '../../errors.js';
import { defineCommand } from '../command.js';
import {
  atMostOne,
  BUDGET_FLAG,
  duration,
  REASON_FLAG,
  repeatable,
  required,
  TTL_FLAG,
  toggle,
  WRITE_FLAGS,
  writeOptions,
} from '../flags.js';
import { claimLine, taskOutcome } from '../task-outcome.js';

const { describe, coerce } = duration('With --ready: wait for work, without end or for this long');
/** `--wait` has no `nargs`, so that its value may be left out. */
const WAIT_FLAG = {
  describe,
  type: 'string',
  coerce: (value: string | string[]): number => (value === '' ? Number.POSITIVE_INFINITY : coerce(value)),
} as const;

export default defineCommand({
  group: 'Ownership',
  summary: 'Become the only holder of a task, and read its brief',
  description:
    "With --ready, it picks the first task that 'git handoff ready' would list and claims it in the same step. A handoff is resumed if it needs no acknowledgement, and passed over if it does. With nothing ready, it exits 3.",
  operands: ['[ID]'],
  flags: {
    ready: toggle('Pick the most urgent task that can start now'),
    label: repeatable('With --ready: only a task with this label'),
    wait: WAIT_FLAG,
    ...TTL_FLAG,
    takeover: toggle('Displace a live claim; needs --reason'),
    ...REASON_FLAG,
    ...BUDGET_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger; for a handoff, also its reports and the working files',
  writes: 'the ledger, first at the home remote if there is one',
  examples: [
    'git handoff claim login --as claude',
    'git handoff claim --ready --label backend --wait 10m',
    'git handoff claim login --takeover --reason "Its laptop is off"',
  ],
  async run({ flags, operands: [task] }, invocation) {
    const { ready, label, wait, budget, takeover } = flags;
    const common = { ttlMs: flags.ttl, reason: flags.reason, ...writeOptions(flags) };
    atMostOne({ ID: task, '--ready': ready });
    atMostOne({ '--takeover': takeover, '--ready': ready });
    if (!ready) {
      const stray = (['label', 'wait'] as const).find((name) => flags[name] !== undefined);
      if (stray) throw invalid('usage', `--${stray} needs --ready`);
      const request = { task: required('ID or --ready', task), takeover, budget, ...common };
      const reply = await claim(await invocation.connect(), request);
      return taskOutcome(reply, reply.brief);
    }
    const { claimReady } = await import('../../actions/queue/claim-ready.js');
    const data = await claimReady(await invocation.connect(), { labels: label, waitMs: wait, budget, ...common });
    if (!data.handoff) return taskOutcome(data, data.brief);
    // As with `resume`, standard output is the brief alone.
    if (!invocation.output.json)
      invocation.output.tell(taskOutcome(data, `Resumed ${claimLine(data)}.`).text as string);
    return { data, text: data.brief };
  },
});
