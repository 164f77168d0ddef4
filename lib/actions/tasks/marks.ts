// Marks are facts about a task that lie outside its definition. Each is stored as a note with an annotation.
import { invalid } from '../../errors.js';
import type { Annotations } from '../../generated/annotation-types.js';
import { assertLabel } from '../../ledger/admission.js';
import type { Proposal } from '../../ledger/compose.js';
import { assertItemsWithin } from '../../limits.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import { findTask } from '../find-task.js';

export interface TaskMarks {
  /** A date, which begins at midnight UTC, or a time with its zone. Null ends the deferral. */
  deferUntil?: string | null;
  /** The task during which this one came to light. */
  foundDuring?: string;
  /** The repositories that the required scan must cover, as paths from the main worktree. */
  scanRepositories?: string[];
}

export function hasMarks({ deferUntil, foundDuring, scanRepositories }: TaskMarks): boolean {
  return [deferUntil, foundDuring, scanRepositories].some((each) => each !== undefined);
}

export function markStatements(board: Board, uid: string, marks: TaskMarks): Proposal[] {
  const { deferUntil, foundDuring, scanRepositories: paths } = marks;
  const notes: [string, Annotations][] = [];
  if (deferUntil !== undefined) {
    const until = deferUntil === null ? null : timeOf(deferUntil);
    notes.push([until ? `Put off until ${until}` : 'No longer put off', { deferred: { until } }]);
  }
  if (foundDuring !== undefined) {
    const { uid: during, name } = findTask(board, foundDuring);
    notes.push([`Found during '${name}'`, { found: { during } }]);
  }
  if (paths && paths.join() !== (board.task(uid)?.scanRepositories ?? []).join()) {
    assertPaths(paths);
    notes.push([`The required scan must cover: ${paths.join(', ') || 'any repository'}`, { repositories: { paths } }]);
  }
  return notes.map(([text, annotations]) => ({
    type: 'note',
    subject: uid,
    preconditions: {},
    body: { text },
    ...annotate(annotations),
  }));
}

function timeOf(text: string): string {
  const [, day] = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  // Date rolls 30 February over into March, so the day must come back as it was written.
  const time = day && new Date(day).toJSON()?.startsWith(day) && new Date(text).toJSON();
  if (time && /^\d{4}-/.test(time)) return time;
  throw invalid('invalid-field', 'defer-until must be a date such as 2027-01-31, or a time such as 2027-01-31T09:00Z', {
    data: { field: 'defer-until' },
  });
}

function assertPaths(paths: string[]): void {
  assertItemsWithin('the list of repositories', paths.length);
  for (const path of paths) {
    assertLabel('a repository', path);
    if (/^([\\/~]|\w:)/.test(path))
      throw invalid('invalid-field', "name a repository by its path from this one, such as '../api'", {
        data: { field: 'require-scan' },
      });
  }
}
