// The target and its policy together, for a verb that works with or without them.
import type { Context } from '../ledger/context.js';
import { isDispatched } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import { policyOrWarn } from './policy.js';
import type { Policy } from './policy-file.js';
import { findTarget, type Target } from './target.js';

export interface Project {
  target: Target | undefined;
  policy: Policy | null;
}

export async function readProject(context: Context): Promise<Project> {
  const target = await findTarget(context.repository);
  return { target, policy: target ? await policyOrWarn(context, target) : null };
}

/** Whether the task is done only when it has landed. */
export function mustLand({ policy }: Pick<Project, 'policy'>, board: Board, task: Task): boolean {
  return policy !== null || isDispatched(board, task);
}
