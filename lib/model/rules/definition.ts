// Statements that say what a task is.
import { refused } from '../../errors.js';
import type { Definition } from '../../generated/types.js';
import type { Board, Draft } from '../board.js';
import { assertAcyclic } from '../graph.js';
import { saveTask } from '../indexes.js';
import type { EntryOf, Task } from '../state.js';

export function add(board: Draft, entry: EntryOf<'add'>): void {
  const task = newTask(entry, freeName(board, entry.body.name, entry.id));
  link(board, task, { after: [], parent: null });
  saveTask(board, task);
}

export function newTask(
  { id, body, time, position }: Pick<EntryOf<'add'>, 'id' | 'body' | 'time' | 'position'>,
  name: string,
): Task {
  const { definition, imported = null } = body;
  return {
    uid: id,
    name,
    state: imported?.state ?? 'open',
    definition,
    revision: { id, number: 1 },
    ownership: id,
    generation: 0,
    branch: null,
    claim: null,
    observations: [],
    mustObserve: false,
    runs: [],
    handoff: null,
    block: imported?.state === 'blocked' ? { reason: imported.reason ?? '', human: false } : null,
    result: imported?.state === 'done' ? imported.reason : null,
    submission: null,
    children: [],
    dependents: [],
    results: [],
    imported,
    position,
    createdAt: imported?.createdAt ?? time,
    updatedAt: time,
  };
}

export function edit(task: Task, entry: EntryOf<'edit'>, board: Draft): void {
  assertRevision(task, entry.preconditions.revision);
  const before = task.definition;
  task.definition = entry.body.definition;
  task.revision = { id: entry.id, number: task.revision.number + 1 };
  link(board, task, before);
}

export function assertRevision(task: Task, revision: string): void {
  if (task.revision.id === revision) return;
  throw refused(
    'revision-changed',
    `'${task.name}' has been edited since, and is at revision ${task.revision.number}`,
    {
      data: { task: task.name, revision: task.revision.number },
      hint: `run 'git handoff show ${task.name}'`,
    },
  );
}

/** A name that is taken gets a suffix from the task's identity, so two clones that chose one name both keep their task. */
function freeName(board: Board, wanted: string | null, uid: string): string {
  if (wanted !== null && !board.uidNamed(wanted)) return wanted;
  for (let length = wanted === null ? 7 : 4; ; length++) {
    const name = `${wanted === null ? '' : `${wanted}-`}${uid.slice(0, length)}`;
    if (!board.uidNamed(name)) return name;
  }
}

/** Points the task's dependencies and parent back at it, and those it no longer has away from it. */
function link(board: Draft, task: Task, before: Pick<Definition, 'after' | 'parent'>): void {
  const { after, parent } = task.definition;
  const missing = [...after, parent].find((uid) => uid !== null && !board.outline(uid));
  if (missing) throw refused('task-not-found', `no task has the identity ${missing}`);
  assertAcyclic(board, task);
  relink(board, task.uid, 'dependents', before.after, after);
  if (parent === before.parent) return;
  if (before.parent) relink(board, task.uid, 'children', [before.parent], []);
  if (parent) board.addChild(parent, task.uid, saveTask);
}

function relink(board: Draft, uid: string, list: 'dependents' | 'children', before: string[], after: string[]): void {
  for (const otherUid of new Set([...before, ...after])) {
    if (before.includes(otherUid) === after.includes(otherUid)) continue;
    const other = board.requireTask(otherUid);
    other[list] = after.includes(otherUid) ? [...other[list], uid] : other[list].filter((each) => each !== uid);
    saveTask(board, other);
  }
}
