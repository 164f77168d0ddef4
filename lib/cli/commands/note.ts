import { note } from '../../actions/tasks/note.js';
import { LIMITS } from '../../limits.js';
import { effectText } from '../../views/word-text.js';
import { defineCommand } from '../command.js';
import { atMostOne, required, text, WRITE_FLAGS, writeOptions } from '../flags.js';
import { taskOutcome } from '../task-outcome.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Add a note to a task',
  description:
    "A person's note reaches an agent that 'git handoff run' has started on the task, and work that has not seen it does not land. A TEXT of '-' is read from standard input. Put '--' before text that starts with a dash.",
  operands: ['[ID]', '[TEXT]'],
  flags: { file: text("Read the note from a file, or '-'"), ...WRITE_FLAGS },
  reads: 'the ledger',
  writes: 'the ledger, first at the home remote if the task is claimed or submitted',
  examples: ['git handoff note login "Only happens when returnTo is empty"'],
  async run({ flags, operands }, invocation) {
    const [task, typed] = operands.length === 1 && flags.file === undefined ? [undefined, operands[0]] : operands;
    atMostOne({ TEXT: typed, '--file': flags.file });
    const file = typed === '-' ? typed : flags.file;
    const content = file === undefined ? required('TEXT', typed) : await invocation.readText(file, 'note', LIMITS.text);
    const reply = await invocation.perform('note', note, { task, text: content, ...writeOptions(flags) });
    return taskOutcome(reply, `Added a note to '${reply.task.id}'.`, effectText(reply));
  },
});
