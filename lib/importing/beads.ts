// A beads export. An issue that came before gains only its new comments.

import { addSteps, type IncomingTask, importedFrom } from '../actions/tasks/bulk.js';
import type { Definition } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import type { EntryOf } from '../model/state.js';
import { faultAt, readBeadsFile } from './beads-file.js';
import { linkIssues } from './beads-links.js';
import { type MappedIssue, mapIssue, SOURCE } from './beads-task.js';
import { type Changes, type Importer, newNotes } from './changes.js';
import type { Tally } from './unmapped.js';

export function beadsImporter(context: Context, bytes: Uint8Array, shared: Partial<Definition>): Importer {
  const { issues: lines, tombstones, unmapped } = readBeadsFile(bytes);
  const issues = lines.map((issue) => mapIssue(context, issue));
  for (const { task } of issues) Object.assign(task.definition, shared);
  return {
    tombstones,
    unmapped: () => unmapped,
    parts: new Map(issues.map(({ line, issue }) => [line, issue])),
    faultOf: faultAt,
    changes: (board, size, tally) => changesOf(board, issues, size, tally),
  };
}

function changesOf(board: Board, issues: MappedIssue[], size: number, tally: Tally): Changes {
  const known = importedFrom(board, SOURCE, size);
  const fresh = issues.filter(({ id }) => !known.has(id));
  const names = new Set<string | null>();
  for (const { line, issue, task, unmapped } of fresh) {
    for (const kind of unmapped) tally.add(kind, line);
    const holder = task.name === null ? undefined : board.uidNamed(task.name);
    const taken = names.has(task.name) || (holder !== undefined && (board.task(holder)?.position as number) <= size);
    if (issue.id && (task.name !== issue.id || taken)) tally.add('renamed', line);
    names.add(task.name);
  }

  const laterNotes = issues.flatMap(({ id, line, task }) => {
    const uid = known.get(id);
    if (!uid) return [];
    if (hasChanged(board.entry(uid) as EntryOf<'add'>, task)) tally.add('changed', line);
    return newNotes(board, uid, task.notes, size);
  });
  const tasks = linkIssues(board, fresh, known, tally);
  return {
    tasks,
    known,
    updates: [],
    earlier: [...known.values()].flatMap((uid) => board.task(uid) ?? []),
    notes: tasks.reduce((sum, { notes }) => sum + notes.length, laterNotes.length),
    existing: issues.length - fresh.length,
    steps: [...addSteps(tasks, known), ...laterNotes],
  };
}

function hasChanged({ body }: EntryOf<'add'>, task: IncomingTask): boolean {
  const gist = ({ definition, imported }: Pick<typeof body, 'definition' | 'imported'>): string =>
    JSON.stringify([definition.title, definition.body, definition.priority, definition.labels, imported?.state]);
  return gist(body) !== gist(task);
}
