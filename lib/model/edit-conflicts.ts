// An edit replaces the whole definition, so the rules set aside the later of two that were made on the same revision.
// Here such an edit is compared field by field with that revision, to find what can be merged and what needs a decision.
import type { Definition, ResolvesAnnotation } from '../generated/types.js';
import type { Board } from './board.js';
import { sameCommand } from './rules/evidence.js';
import { type Entry, type EntryOf, hasEnded, type Task } from './state.js';

export type Field = keyof Definition;
type Edit = EntryOf<'edit'>;

/** A change to one field that was set aside, and that nobody has adopted or turned down since. */
export interface EditConflict {
  task: Task;
  edit: Edit;
  field: Field;
}

export interface Merge {
  definition: Definition;
  resolves: ResolvesAnnotation;
}

/** The task's definition with each field that only this set-aside edit changed. Undefined if that adds nothing. */
export function mergeOf(board: Board, edit: Edit): Merge | undefined {
  const task = board.task(edit.subject);
  const base = baseOf(board, edit);
  if (!task || !base || edit.annotations?.pinned) return undefined;
  const contested = changedFields(base, task.definition);
  const fields = changedFields(base, edit.body.definition).filter((field) => !contested.includes(field));
  // The edit may itself have been a merge or a decision that lost a race.
  const resolves = [...fields.map((field) => ({ edit: edit.id, field })), ...(edit.annotations?.resolves ?? [])];
  const stands = ({ field }: { field: string }): boolean => !contested.includes(field as Field);
  if (!resolves.some(stands)) return undefined;
  const values = fields.map((field) => [field, edit.body.definition[field]]);
  return { definition: { ...task.definition, ...Object.fromEntries(values) }, resolves: resolves.filter(stands) };
}

/**
 * The notes that were written with an edit, such as a deferral. A note on what the scan must cover is left out unless
 * the given definition requires the same scan as the edit.
 */
export function marksOf(board: Board, edit: Edit, { scan }: Definition): EntryOf<'note'>[] {
  return board
    .operationOf(edit)
    .filter((entry): entry is EntryOf<'note'> => entry.type === 'note')
    .filter(({ annotations }) => !annotations?.repositories || scan === edit.body.definition.scan);
}

/** The task's open conflicts, oldest first. They are not stored, but derived from its history. */
export function conflictsOf(board: Board, task: Task): EditConflict[] {
  let open: EditConflict[] = [];
  let current = task.definition;
  const isAdopted = ({ edit, field }: EditConflict, by: Definition): boolean => agree(field, edit.body.definition, by);
  for (const entry of board.history(task.uid)) {
    if (entry.type === 'edit' && entry.setAside) {
      const fields = changedFields(baseOf(board, entry) ?? current, entry.body.definition);
      const { key, agent } = entry.author;
      // An author's later word on a field replaces their earlier one.
      open = open.filter(
        ({ edit: { author }, field }) => !(author.key === key && author.agent === agent && fields.includes(field)),
      );
      open.push(...fields.map((field) => ({ task, edit: entry, field })));
    } else if (entry.type === 'add' || entry.type === 'edit') {
      current = entry.body.definition;
      const resolved = entry.annotations?.resolves ?? [];
      open = open.filter(({ edit, field }) => !resolved.some((each) => each.edit === edit.id && each.field === field));
    }
    open = open.filter((conflict) => !isAdopted(conflict, current));
  }
  return open.filter((conflict) => !isAdopted(conflict, task.definition));
}

/** The conflicts of all tasks. Of a task that is done, only those over a requirement that it escaped are listed. */
export function allConflicts(board: Board): EditConflict[] {
  const edited = [...board.entriesByPrefix('aside', '')]
    .filter((entry) => entry.type === 'edit')
    .map(({ subject }) => subject);
  return [...new Set(edited)]
    .flatMap((uid) => board.task(uid) ?? [])
    .flatMap((task) => conflictsOf(board, task))
    .filter((conflict) => !hasEnded(conflict.task) || (conflict.task.state === 'done' && isRequirement(conflict)));
}

/** Whether `done` would ask for more if the conflict went the set-aside edit's way. */
export function isRequirement({ task, edit, field }: EditConflict): boolean {
  return asksMore(field, edit.body.definition, task.definition);
}

/** Whether this field of one definition requires something of `done` that the other's does not. */
export function asksMore(field: Field, one: Definition, other: Definition): boolean {
  if (field === 'commands') return one.commands.some((each) => !other.commands.some((kept) => sameCommand(kept, each)));
  if (field === 'after') return one.after.some((uid) => !other.after.includes(uid));
  return field === 'scan' && one.scan !== null && one.scan !== other.scan;
}

/** Whether an entry is a set-aside edit that leaves nothing to decide. */
export function isSettledEdit(board: Board, entry: Entry): boolean {
  const task = entry.type === 'edit' ? board.task(entry.subject) : undefined;
  return task !== undefined && !conflictsOf(board, task).some(({ edit }) => edit.id === entry.id);
}

/** Whether an entry is a set-aside edit all of whose changes a later edit has carried over. */
export function wasMerged(board: Board, entry: Entry): boolean {
  const base = entry.type === 'edit' && baseOf(board, entry);
  if (!base) return false;
  const fields = changedFields(base, entry.body.definition);
  return board
    .effectiveHistory(entry.subject)
    .some(
      (later) =>
        later.type === 'edit' &&
        later.annotations?.resolves?.some(({ edit }) => edit === entry.id) &&
        fields.every((field) => agree(field, entry.body.definition, later.body.definition)),
    );
}

export function changedFields(before: Definition, after: Definition): Field[] {
  return (Object.keys(after) as Field[]).filter((field) => !agree(field, before, after));
}

/** Values can be compared as JSON text, because both come from canonical JSON. */
function agree(field: Field, one: Definition, other: Definition): boolean {
  return JSON.stringify(one[field]) === JSON.stringify(other[field]);
}

/** The definition that the edit's author saw. */
function baseOf(board: Board, { preconditions }: Edit): Definition | undefined {
  const base = board.entry(preconditions.revision);
  return base?.type === 'add' || base?.type === 'edit' ? base.body.definition : undefined;
}
