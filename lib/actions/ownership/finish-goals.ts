// Ends goals. A goal has no work of its own, so its `done` names no evidence.
import { HandoffError, refused } from '../../errors.js';
import type { CheckedAnnotation, Fingerprint } from '../../generated/types.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import { type Goal, goalStanding, unfinishedGoals } from '../../model/goals.js';
import type { Claim, Task } from '../../model/state.js';
import { lifecycle } from '../task-write.js';
import { claimStatement } from './claim.js';

/** The caller must hold the goal by the time that this step is taken. */
export function goalDoneStep(goal: Task, result: string, checked?: CheckedAnnotation): Step {
  const fingerprint = observedAt(checked?.commit ?? null);
  return (_, board) => {
    const { claim, revision, observations } = board.requireTask(goal.uid);
    const evidence = observations.slice(-1).map(({ envelope }) => envelope);
    return {
      type: 'done',
      subject: goal.uid,
      preconditions: { claim: (claim as Claim).id, revision: revision.id, evidence },
      body: { ...lifecycle(goal, {}), result, fingerprint, changes: { paths: [], omitted: 0 } },
      ...(checked && annotate({ checked })),
    };
  };
}

/** A validator may change its files, so their content is unknown, and a check is never evidence for a commit. */
export function observedAt(head: string | null): Fingerprint {
  return { head, branch: null, content: null, dirty: true };
}

/** The goals that have no acceptance list, and whose tasks have ended. */
export function goalsToFinish(board: Board): Goal[] {
  return unfinishedGoals(board).filter((goal) => isFinished(board, goal));
}

/** For a verb that has just ended a task. If this step is lost, the next such verb or the next `run` takes it. */
export async function finishGoals(
  context: Context,
  board: Board,
  { offline }: { offline?: boolean } = {},
): Promise<void> {
  for (let [goal] = goalsToFinish(board); goal; ) {
    const { uid, name } = goal;
    const after = await orWarn(context, `the goal '${name}' is left for 'run' to finish`, () =>
      finishGoal(context, uid, offline),
    );
    goal = after && goalsToFinish(after)[0];
  }
}

/** Resolves to the board after it, or to nothing if someone else has finished the goal, or has given it more to do. */
export async function finishGoal(context: Context, uid: string, offline?: boolean): Promise<Board | undefined> {
  try {
    const written = await transact(context, {
      verb: 'done',
      request: { offline },
      ownership: true,
      decide: ({ board, time }) => {
        const goal = board.requireTask(uid) as Goal;
        if (!isFinished(board, goal)) throw refused('ownership-changed', `'${goal.name}' has changed`);
        return [claimStatement(goal, time, null), goalDoneStep(goal, 'All of its tasks have ended')];
      },
    });
    return written.board;
  } catch (error) {
    if (error instanceof HandoffError && error.code === 'ownership-changed') return undefined;
    throw error;
  }
}

function isFinished(board: Board, goal: Goal): boolean {
  return goal.goal.acceptance.length === 0 && goalStanding(board, goal) === 'due';
}
