import type { DefinitionFields } from '../../actions/tasks/definition.js';
import { type EditRequest, edit } from '../../actions/tasks/edit.js';
import { invalid } from '../../errors.js';
import { effectText } from '../../views/word-text.js';
import { defineCommand } from '../command.js';
import { DEFINITION_FLAGS, definitionFields } from '../definition-flags.js';
import { oneOf, REASON_FLAG, repeatable, text, WRITE_FLAGS, wholeNumber, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Tasks',
  summary: "Change a task's definition",
  description:
    "A flag replaces the whole of its field, so '--label a --label b' leaves exactly those two labels. A person's change to the title, body, spec or requirements reaches a running agent, as a note does.",
  operands: ['[ID]'],
  flags: {
    title: text('A new title'),
    ...DEFINITION_FLAGS,
    acceptance: repeatable('For a goal: one thing that must be true for it to be met'),
    clear: repeatable('Empty a field: label, after, parent, spec, require, require-scan, defer-until or acceptance'),
    'expect-revision': wholeNumber('Refuse the edit unless the task is still at this revision'),
    resolve: oneOf('Settle conflicting edits, by the present values or those set aside', ['keep', 'take']),
    ...REASON_FLAG,
    ...WRITE_FLAGS,
  },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if the task is claimed or submitted',
  examples: ['git handoff edit login --priority 0 --expect-revision 1', 'git handoff edit login --clear require'],
  async run({ flags, operands: [task] }, invocation) {
    const named = { ...(await definitionFields(flags, invocation)), acceptance: flags.acceptance };
    const given = Object.entries(named).filter(([, value]) => value !== undefined);
    const fields: DefinitionFields = Object.assign({}, ...(flags.clear ?? []).map(cleared), Object.fromEntries(given));
    const request = {
      ...fields,
      task,
      title: flags.title,
      expectRevision: flags['expect-revision'],
      resolve: flags.resolve,
      reason: flags.reason,
      ...writeOptions(flags),
    };
    const reply = await invocation.perform('edit', edit, request);
    return taskOutcome(reply, `Edited '${reply.task.id}', now at revision ${reply.task.revision}.`, effectText(reply));
  },
});

function cleared(field: string): Omit<EditRequest, 'task'> {
  const empties = new Map<string, Omit<EditRequest, 'task'>>([
    ['defer-until', { deferUntil: null }],
    ['label', { labels: [] }],
    ['after', { after: [] }],
    ['parent', { parent: null }],
    ['spec', { spec: null }],
    ['require', { require: [] }],
    ['require-scan', { requireScan: null }],
    ['acceptance', { acceptance: [] }],
  ]);
  const empty = empties.get(field);
  if (!empty) throw invalid('usage', `--clear must be one of: ${[...empties.keys()].join(', ')}`);
  return empty;
}
