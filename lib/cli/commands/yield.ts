import { yieldTask } from '../../actions/handoff/yield.js';
import type { Carried } from '../../generated/types.js';
import { resumeLine } from '../../views/brief.js';
import { oneLine, plural, shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { CONTEXT_FLAGS, contextFields } from '../context-flags.js';
import { HOLDER_FLAGS, holderOptions, REASON_FLAG, text, toggle } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Handoff',
  summary: 'End your claim, and leave a handoff for the next worker',
  description:
    'With no task, --goal creates one. On a handoff of yours that is still waiting, --to alone redirects it.',
  operands: ['[ID]'],
  flags: {
    to: text('The only agent that may resume it'),
    carry: toggle('Take unpushed commits and uncommitted files along, and publish them if there is a home remote'),
    ...CONTEXT_FLAGS,
    ...REASON_FLAG,
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger and the working files',
  writes: 'the ledger, first at the home remote if there is one',
  examples: [
    'git handoff yield login --to codex --next "Handle the empty returnTo in auth.ts"',
    'git handoff yield login --carry',
    'git handoff yield --context handoff.json',
  ],
  async run({ flags, operands: [task] }, invocation) {
    const { fields, file } = await contextFields(flags, invocation);
    const performer = await invocation.performer({
      as: file.source_harness ?? undefined,
      session: file.source_session_ref ?? undefined,
    });
    const reply = await performer.perform('yield', yieldTask, {
      ...fields,
      ...holderOptions(flags),
      task,
      carry: flags.carry,
      reason: flags.reason,
      to: flags.to ?? file.target_harness ?? undefined,
      operation: flags.operation ?? file.operation_id ?? undefined,
    });
    const { id, to } = reply.handoff;
    return taskOutcome(
      reply,
      `Handed '${reply.task.id}' to ${to ?? 'whoever is next'} (handoff ${shortId(id)}). To start the receiver here:`,
      `  ${reply.start}`,
      ...(reply.carried ? carriedLines(reply.task.id, to, reply.carried) : []),
    );
  },
});

function carriedLines(task: string, to: string | null, { remote, commits, paths }: Carried): string[] {
  const files = plural(paths.length, 'changed file');
  return [
    remote
      ? `Carried ${plural(commits.length, 'unpushed commit')} and ${files}, for '${remote}':`
      : `Carried ${files}:`,
    ...commits.map(({ id, subject }) => `  ${shortId(id)} ${oneLine(subject, 72)}`),
    ...paths.map((path) => `  ${path}`),
    `To take them up elsewhere: ${resumeLine(task, { to, needs: [] })} --apply`,
  ];
}
