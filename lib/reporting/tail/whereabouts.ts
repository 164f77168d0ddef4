import { type Context, callerOf } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import type { Whereabouts } from '../../views/tail-text.js';

/** Who had the task last under a run, if that was on another machine. */
export function whereaboutsOf(context: Context, board: Board, task: Task): Whereabouts | null {
  const claim = board.effectiveHistory(task.uid).findLast(({ annotations }) => annotations?.dispatched);
  if (!claim || claim.author.key === callerOf(context).key) return null;
  const { agent, key } = claim.author;
  return { agent, machine: board.key(key)?.name ?? key, since: claim.time, isHeld: task.claim?.id === claim.id };
}
