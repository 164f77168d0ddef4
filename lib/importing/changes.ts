// What any import comes to, whichever format it read.

import type { IncomingTask } from '../actions/tasks/bulk.js';
import type { HandoffError } from '../errors.js';
import type { ImportedGoal, NoteStatement, PlannedTask, Unmapped, UpdatedTask } from '../generated/types.js';
import type { Step } from '../ledger/compose.js';
import type { Board } from '../model/board.js';
import { hasEnded, type Task } from '../model/state.js';
import { targetsFirst } from './plans/link.js';
import type { Tally } from './unmapped.js';

export interface Changes {
  /** The new tasks. */
  tasks: IncomingTask[];
  goal?: ImportedGoal;
  /** The identities of the tasks that came before, by their id at the source. */
  known: Map<string, string>;
  existing: number;
  /** The tasks that earlier imports made of this same plan or tracker. */
  earlier: Task[];
  updates: UpdatedTask[];
  notes: number;
  steps: Step[];
}

/** A file that has been read. */
export interface Importer {
  /** All the text that it holds, by a number that `faultOf` can turn into a place. */
  parts: Map<number, object>;
  faultOf(part: number, cause: HandoffError, message: string): HandoffError;
  tombstones: number;
  unmapped(judged: Tally): Unmapped[];
  /** Judged against the ledger's first `size` envelopes, so that a repeated operation reports what it did then. */
  changes(board: Board, size: number, tally: Tally): Changes;
}

/** The new tasks in waves. Those of the first could start at once, and each later one waits only for earlier ones. */
export function preview(board: Board, { tasks, known }: Changes, time: string): PlannedTask[] {
  const byId = new Map(tasks.map((task) => [task.imported.id, task]));
  const awaited = new Map(tasks.map(({ imported, definition }) => [imported.id, [...definition.after]]));
  for (const { imported, definition } of tasks) awaited.get(definition.parent ?? '')?.push(imported.id);
  const earlier = (id: string): Task => board.requireTask(known.get(id) as string);
  // The plan's goal stands over every task, and is not drawn.
  const isDrawn = (id: string | null): id is string =>
    id !== null && (byId.has(id) || (known.has(id) && !earlier(id).goal));
  const nameOf = (id: string): string =>
    byId.has(id) ? (byId.get(id)?.name ?? (byId.get(id)?.definition.title as string)) : earlier(id).name;
  const stateOf = (id: string): Task['state'] => byId.get(id)?.imported.state ?? earlier(id).state;
  const cannotStart = (id: string | null): boolean => {
    if (!isDrawn(id)) return false;
    const { deferUntil, definition } = byId.get(id) ?? {};
    return (
      ['blocked', 'abandoned'].includes(stateOf(id)) ||
      (deferUntil ?? '') > time ||
      cannotStart(definition?.parent ?? null)
    );
  };
  const unfinished = (id: string): string[] =>
    (awaited.get(id) ?? []).filter((other) => !hasEnded({ state: stateOf(other) }));
  const waves = new Map<string, number>();
  for (const id of targetsFirst([...byId.keys()], (each) => unfinished(each).filter((other) => byId.has(other))))
    waves.set(id, 1 + unfinished(id).reduce((latest, other) => Math.max(latest, waves.get(other) ?? 1), 0));
  return tasks.map(({ imported: { id, state }, definition: { title, after, parent } }) => ({
    task: nameOf(id),
    title,
    state,
    after: after.map(nameOf),
    parent: isDrawn(parent) ? nameOf(parent) : null,
    wave: state === 'open' && !cannotStart(id) ? (waves.get(id) as number) : null,
  }));
}

/** A comment is known by its id, or else by its author and text, since beads has changed the form of those ids. */
export function newNotes(board: Board, uid: string, notes: IncomingTask['notes'], size: number): NoteStatement[] {
  if (notes.length === 0) return [];
  const present = board
    .history(uid)
    .filter((entry) => entry.type === 'note')
    .filter(({ setAside, position }) => !setAside && position <= size)
    .map(({ body }) => body);
  return notes.flatMap((body) => {
    const index = present.findIndex(
      ({ text, imported }) =>
        imported?.author === body.imported?.author &&
        (text === body.text || (imported?.id && imported.id === body.imported?.id)),
    );
    if (index < 0) return [{ type: 'note', subject: uid, preconditions: {}, body }];
    present.splice(index, 1);
    return [];
  });
}

/** The id itself, wherever it is fit to be a task's name. */
export function nameFrom(id: string): string | null {
  return (
    id
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[_.-]+/, '')
      .slice(0, 100) || null
  );
}
