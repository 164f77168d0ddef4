// Whether the caller is an agent that `run` started.
import type { Author } from '../generated/types.js';
import { isDispatched } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { isSameAgent } from '../model/holder.js';
import { MERGE_QUEUE } from '../model/stage.js';
import type { Task } from '../model/state.js';
import type { Context } from './context.js';

/** Some agents start their tools with a bare environment, so the claim on the caller's worktree also tells. */
export function isUnderRun(context: Context, board: Board, caller: Author): boolean {
  if (caller.agent === MERGE_QUEUE) return false;
  if (context.isSandboxed) return true;
  // The run itself also writes under its agents' names.
  if (context.isRun) return false;
  if (context.repository.git.env.GIT_HANDOFF_RUN) return true;
  return caller.worktree !== null && board.tasksIn(caller.worktree).some((task) => holdsForRun(board, caller, task));
}

export function holdsForRun(board: Board, caller: Author, task: Task): boolean {
  return task.claim !== null && isSameAgent(task.claim.holder, caller) && isDispatched(board, task);
}
