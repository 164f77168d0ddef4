import { refused } from '../../errors.js';
import type { Author } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import type { HandoffEntry, Task } from '../../model/state.js';
import { findNamed, type Named, theOnly, waitingIfAny } from '../find-task.js';

export interface FoundHandoff {
  task: Task;
  entry: HandoffEntry;
}

/** The named handoff, or the named task's latest, or else the one that waits or was resumed here. */
export function findHandoff(board: Board, caller: Author, name: string | undefined): FoundHandoff {
  const { task, handoff } = name === undefined ? meantHere(board, caller) : findNamed(board, name);
  const entry = handoff ?? (task.handoff && (board.entry(task.handoff.id) as HandoffEntry));
  if (entry) return { task, entry };
  throw refused('no-handoff', `'${task.name}' has never been handed off`, {
    data: { task: task.name },
    hint: `run 'git handoff ${task.state === 'open' ? 'claim' : 'show'} ${task.name}'`,
  });
}

function meantHere(board: Board, caller: Author): Named {
  const inHand = (caller.worktree ? board.tasksIn(caller.worktree) : []).filter(
    ({ handoff }) => handoff?.status === 'resumed',
  );
  const task = waitingIfAny(board, caller) ?? theOnly(board, inHand, 'several handoffs were resumed here');
  if (task) return { task };
  throw refused('no-handoff', `no handoff is waiting here, or for '${caller.agent}'`, {
    hint: "run 'git handoff inbox --all'",
  });
}
