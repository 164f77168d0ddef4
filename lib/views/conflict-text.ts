// Edits that conflict, for `status` and for the commands that a conflict stops.
import type { ConflictView, Definition } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import type { EditConflict, Field } from '../model/edit-conflicts.js';
import { lines, oneLine, shortId } from './text.js';

/** The fields that `edit` spells differently. */
const FLAGS: Partial<Record<Field, string>> = { labels: 'label', commands: 'require', scan: 'require-scan' };

export function toConflictView(board: Board, { task, edit, field }: EditConflict): ConflictView {
  return {
    task: task.name,
    field: FLAGS[field] ?? field,
    current: valueText(board, task.definition, field),
    setAside: valueText(board, edit.body.definition, field),
    agent: edit.author.agent,
    envelope: edit.id,
  };
}

export function describeConflict({ field, current, setAside, agent }: ConflictView): string {
  const shown = (value: string): string => (value === '' ? 'nothing' : `'${oneLine(value, 60)}'`);
  return `${field} is ${shown(current)}, but '${oneLine(agent)}' set it to ${shown(setAside)}`;
}

export function resolveHint(task: string): string {
  return `run 'git handoff edit ${task} --resolve take' for the value that was set aside, or '--resolve keep'`;
}

/** The body of the section of `status`. */
export function conflictLines(conflicts: ConflictView[]): string {
  const tasks = new Set(conflicts.map(({ task }) => task));
  return lines(
    ...conflicts.map((conflict) => `  ${conflict.task}: ${describeConflict(conflict)}`),
    tasks.size > 0 && `  To settle it, ${resolveHint(tasks.size === 1 ? [...tasks].join() : 'ID')}.`,
  );
}

function valueText(board: Board, definition: Definition, field: Field): string {
  if (field === 'commands') return definition.commands.map(commandText).join(', ');
  const values = [definition[field] ?? []].flat().map(String);
  const isLink = field === 'after' || field === 'parent';
  return values.map((value) => (isLink ? (board.task(value)?.name ?? shortId(value)) : value)).join(', ');
}
