// Adds many tasks from elsewhere in one command, with the links between them.

import type { Definition, Imported, NoteStatement } from '../../generated/types.js';
import type { Proposal, Step } from '../../ledger/compose.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import { awaitsAcceptance } from '../../model/proposals.js';
import type { Task } from '../../model/state.js';
import { markStatements } from './marks.js';

export interface IncomingTask {
  name: string | null;
  /** `after` and `parent` hold the `imported.id` of other tasks. */
  definition: Definition;
  imported: Imported;
  notes: NoteStatement['body'][];
  meta?: Proposal['meta'];
  deferUntil?: string;
}

/** The tasks that came from `source` within the ledger's first `size` envelopes, by their id there. */
export function importedFrom(board: Board, source: string, size: number = board.store.size): Map<string, string> {
  const known = new Map<string, string>();
  for (const { imported, uid, position } of board.allTasks()) {
    if (imported?.source === source && position <= size) known.set(imported.id, uid);
  }
  return known;
}

/** Every link must name one of `tasks` or of `known`. A link to a task that comes later is added by an edit at the end. */
export function addSteps(tasks: IncomingTask[], known: Map<string, string>): Step[] {
  const stepOf = new Map<string, number>();
  const adds: Step[] = [];
  const edits: Step[] = [];
  for (const { name, definition, imported, notes, meta, deferUntil } of tasks) {
    const index = adds.length;
    const linked = (ids: string[]): Definition => {
      const uidOf = (id: string): string[] => [known.get(id) ?? ids[stepOf.get(id) ?? -1] ?? []].flat();
      return {
        ...definition,
        after: definition.after.flatMap(uidOf),
        parent: (definition.parent && uidOf(definition.parent)[0]) ?? null,
      };
    };
    adds.push((ids) => ({
      type: 'add',
      subject: null,
      preconditions: {},
      body: { name, definition: linked(ids), imported },
      ...(meta && { meta }),
    }));
    for (const body of notes)
      adds.push((ids) => ({ type: 'note', subject: ids[index] as string, preconditions: {}, body }));
    if (deferUntil)
      edits.push((ids, board) => markStatements(board, ids[index] as string, { deferUntil })[0] as Proposal);
    if ([...definition.after, definition.parent].some((id) => id !== null && !known.has(id) && !stepOf.has(id))) {
      edits.push((ids) => {
        const uid = ids[index] as string;
        return {
          type: 'edit',
          subject: uid,
          preconditions: { revision: uid },
          body: { definition: linked(ids), reason: null },
        };
      });
    }
    stepOf.set(imported.id, index);
  }
  return [...adds, ...edits];
}

/** The steps that give another store this board's tasks as they are now. Claims, handoffs and evidence stay behind. */
export function reissueSteps(from: Board, into: Board, { withNotes }: { withNotes: boolean }): Step[] {
  const source = `store ${from.store.id.slice(0, 12)}`;
  const known = importedFrom(into, source);
  const tasks = [...from.allTasks()]
    .filter(({ uid }) => !known.has(uid))
    .sort((one, other) => one.position - other.position);
  const notesOf = ({ uid }: Task): IncomingTask['notes'] =>
    from
      .history(uid)
      .filter((entry) => entry.type === 'note')
      .filter(({ setAside }) => !setAside)
      .map(({ id, author, time, body }) => ({ imported: { id, author: author.agent, time }, ...body }));
  const incoming = tasks.map((task): IncomingTask => {
    const { uid, name, definition, createdAt } = task;
    const state = task.state === 'claimed' || task.state === 'waiting' ? 'open' : task.state;
    const imported = { source, id: uid, state, createdAt, reason: task.block?.reason ?? task.result };
    const annotations = {
      ...(task.goal && { goal: task.goal }),
      ...(awaitsAcceptance(from, task) && { proposed: {} }),
    };
    return {
      name: name.slice(0, 100),
      definition,
      imported,
      notes: withNotes ? notesOf(task) : [],
      deferUntil: task.deferredUntil,
      ...(Object.keys(annotations).length > 0 && annotate(annotations)),
    };
  });
  return addSteps(incoming, known);
}
