import type { ReopenStatement, TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { tasksBelow } from '../../model/goals.js';
import { stageOf } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { findTask } from '../find-task.js';
import { assertOwnershipSeen, lifecycle, type SeenRequest, type TaskRequest, taskReply } from '../task-write.js';

export interface ReopenRequest extends TaskRequest, SeenRequest {
  task: string;
}

export async function reopen(context: Context, request: ReopenRequest): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb: 'reopen',
    request,
    ownership: true,
    decide: ({ board }) => {
      const task = findTask(board, request.task);
      assertOwnershipSeen(task, request);
      return [...opensWith(board, task), task].map((each) => reopenStatement(each, request));
    },
  });
  return taskReply(context, written);
}

/** To open a proposal is to accept all that was proposed below it, and a stopped task goes on with the parts that its stop ended. */
function opensWith(board: Board, task: Task): Task[] {
  if (stageOf(task) === 'proposed') return tasksBelow(board, task).filter((each) => stageOf(each) === 'proposed');
  const stopOf = ({ block, ownership }: Task): number | undefined =>
    block?.stopped ? board.entry(ownership)?.sequence : undefined;
  const stop = stopOf(task);
  return stop === undefined ? [] : tasksBelow(board, task).filter((each) => stopOf(each) === stop);
}

export function reopenStatement(task: Task, request: Pick<TaskRequest, 'reason'>): ReopenStatement {
  return {
    type: 'reopen',
    subject: task.uid,
    preconditions: { ownership: task.ownership },
    body: lifecycle(task, request),
  };
}
