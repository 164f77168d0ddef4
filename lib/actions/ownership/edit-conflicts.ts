import { refused } from '../../errors.js';
import type { Board } from '../../model/board.js';
import { conflictsOf, isRequirement } from '../../model/edit-conflicts.js';
import type { Task } from '../../model/state.js';
import { describeConflict, resolveHint, toConflictView } from '../../views/conflict-text.js';

/** Refuses while an edit of the requirements is set aside: nobody withdrew that requirement, so someone must decide. */
export function assertNoRequirementSetAside(board: Board, task: Task, verb = 'finish'): void {
  const conflicts = conflictsOf(board, task)
    .filter(isRequirement)
    .map((conflict) => toConflictView(board, conflict));
  if (conflicts.length === 0) return;
  throw refused(
    'edit-conflict',
    `cannot ${verb} '${task.name}' while edits of its requirements conflict: ${conflicts.map(describeConflict).join('; ')}`,
    { data: { task: task.name, conflicts }, hint: resolveHint(task.name) },
  );
}
