// A person's word to a task's worker: as the worker reads it, and what its author is told will come of it.
import type { Definition, WordEffect, WordReply } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import type { EntryOf, Task } from '../model/state.js';
import { type AskedField, askedChanges, type Word } from '../model/steering.js';
import { lines, oneLine, quoted } from './text.js';

const FIELD_NAMES: Record<AskedField, string> = {
  title: 'title',
  body: 'description',
  spec: 'specification file',
  commands: 'list of required commands',
  scan: 'required scan',
};

const EFFECTS: Record<WordEffect, (task: string) => string> = {
  'reaches-agent': () => 'The run passes it on to the agent. Work that has not seen it will not land.',
  'reaches-parts': () =>
    'It holds for the tasks below it too. The run passes it on to their agents, and work that has not seen it will not land.',
  'sends-back': () =>
    "The submitted work has not seen it, so it goes back to a worker under 'git handoff run', at no cost of an attempt.",
  'shown-to-holder': () => 'The task was claimed by hand, so its holder sees this only on submitting or finishing it.',
  'lands-anyway': (task) =>
    `Work that was submitted by hand can land without it. To send that back, run: git handoff review ${task} --reject TEXT`,
  'too-late': (task) => `The task has already landed. To have it worked on again, run: git handoff reopen ${task}`,
  'not-a-person': () => "The task's agent is not interrupted for it, as only a person's word does that.",
};

export function effectText({ effect, task }: WordReply): string | null {
  return effect && EFFECTS[effect](task.id);
}

/** The word, whole, with who said it, for the worker of `task`. */
export function wordText(board: Board, word: Word, task: Pick<Task, 'uid'>): string {
  const subject =
    word.subject === task.uid ? 'the task' : `'${board.requireTask(word.subject).name}', of which your task is a part`;
  const author = JSON.stringify(oneLine(word.author.agent));
  if (word.type === 'note')
    return lines(`A person, ${author}, has added a note to ${subject}:`, quoted(word.body.text, '  '));
  const { definition: now, reason } = word.body;
  const before = (board.entry(word.preconditions.revision) as EntryOf<'add' | 'edit'>).body.definition;
  return lines(
    `A person, ${author}, has edited ${subject}.`,
    ...askedChanges(before, now).flatMap((field) => [
      `Its ${FIELD_NAMES[field]} was:`,
      quoted(valueText(before, field), '  '),
      'It is now:',
      quoted(valueText(now, field), '  '),
    ]),
    reason && lines('Their reason:', quoted(reason, '  ')),
  );
}

/** For an agent that is at work on the task. */
export function steeringMessage(board: Board, word: Word, task: Task): string {
  return lines(
    wordText(board, word, task),
    'This comes from a person who directs your work. Where it differs from what you were told before, it holds. ' +
      'Bring what you have done so far into line with it, and then finish the task as you were asked to.',
  );
}

function valueText(definition: Definition, field: AskedField): string {
  const text = field === 'commands' ? definition.commands.map(commandText).join('\n') : definition[field];
  return text || '(none)';
}
