import { add } from '../../actions/tasks/add.js';
import type { DefinitionFields } from '../../actions/tasks/definition.js';
import type { Performer } from '../../agents/performer.js';
import { LIMITS } from '../../limits.js';
import { pathInWorktree } from '../../workspace/portable.js';
import { defineCommand } from '../command.js';
import { DEFINITION_FLAGS, definitionFields } from '../definition-flags.js';
import { required, TTL_FLAG, text, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Create a task',
  description: 'With --spec, the title and the body come from that Markdown file, unless they are given as well.',
  operands: ['[TITLE]'],
  flags: {
    id: text('The name to give it'),
    ...DEFINITION_FLAGS,
    claim: toggle('Also claim it'),
    ...TTL_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger',
  examples: [
    'git handoff add "Fix the login redirect" --id login --require "npm test"',
    'git handoff add --spec docs/export.md --after login',
  ],
  async run({ flags, operands: [title] }, invocation) {
    const given = { ...(await definitionFields(flags, invocation)), title };
    const performer = await invocation.performer();
    const fields = given.spec ? await withSpec(given, given.spec, invocation, performer) : given;
    const reply = await performer.perform('add', add, {
      ...fields,
      title: required('TITLE', fields.title),
      id: flags.id,
      claim: flags.claim,
      ttlMs: flags.ttl,
      ...writeOptions(flags),
    });
    const { id, stage, goal } = reply.task;
    const outcome = stage === 'proposed' ? `Proposed '${id}'. It starts once a person accepts it.` : `Added '${id}'.`;
    const isLate = goal?.standing === 'done' && goal.acceptance.length > 0;
    const recheck = isLate && `Its goal is done. To have that checked again afterwards: git handoff reopen ${goal.id}`;
    return taskOutcome(reply, outcome, recheck, reply.brief);
  },
});

/** Only a path inside the worktree is recorded, since any other would mean nothing in another clone. */
async function withSpec(
  given: DefinitionFields,
  path: string,
  invocation: Invocation,
  { place }: Performer,
): Promise<DefinitionFields> {
  const { parseSpec } = await import('../../actions/tasks/spec.js');
  const { title, body } = await parseSpec(await invocation.readText(path, 'spec', LIMITS.text), given.title);
  const inside = path !== '-' && pathInWorktree(place, path) !== undefined;
  return { ...given, title, body: given.body ?? body, spec: inside ? path : undefined };
}
