import type { ReopenStatement, TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { tasksBelow } from '../../model/goals.js';
import { stageOf } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { findTask } from '../find-task.js';
import { lifecycle, type TaskRequest, taskReply } from '../task-write.js';

export interface ReopenRequest extends TaskRequest {
  task: string;
}

export async function reopen(context: Context, request: ReopenRequest): Promise<TaskWriteReply> {
  const written = await transact(context, {
    verb: 'reopen',
    request,
    ownership: true,
    decide: ({ board }) => {
      const task = findTask(board, request.task);
      // To open a proposal is to accept it, with all that was proposed below it.
      const below = stageOf(task) === 'proposed' ? tasksBelow(board, task) : [];
      return [...below.filter((each) => stageOf(each) === 'proposed'), task].map((each) =>
        reopenStatement(each, request),
      );
    },
  });
  return taskReply(context, written);
}

export function reopenStatement(task: Task, request: Pick<TaskRequest, 'reason'>): ReopenStatement {
  return {
    type: 'reopen',
    subject: task.uid,
    preconditions: { ownership: task.ownership },
    body: lifecycle(task, request),
  };
}
