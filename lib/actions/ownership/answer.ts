import { refused } from '../../errors.js';
import type { TaskWriteReply } from '../../generated/types.js';
import type { WriteOptions } from '../../ledger/admission.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { isGoal } from '../../model/goals.js';
import { standing } from '../../model/rules/claims.js';
import { stageOf } from '../../model/stage.js';
import { findTask } from '../find-task.js';
import { requireText, taskReply } from '../task-write.js';
import { reopenStatement } from './reopen.js';

export interface AnswerRequest extends WriteOptions {
  task: string;
  text: string;
  /** The question as the person read it. If the task now asks another, the answer is refused. */
  question?: string;
}

/** Answers the question that a task waits on, and opens the task. The next worker's brief has both. */
export async function answer(context: Context, request: AnswerRequest): Promise<TaskWriteReply> {
  const text = requireText('the answer', request.text);
  const written = await transact(context, {
    verb: 'answer',
    request,
    ownership: true,
    decide: ({ board }) => {
      const task = findTask(board, request.task);
      const { name, block } = task;
      if (isGoal(task) && stageOf(task) === 'proposed') {
        throw refused('no-question', `cannot answer '${name}': it is a proposed plan`, {
          data: { task: name },
          hint: `to answer its planner, run 'git handoff plan ${name} --revise TEXT'`,
        });
      }
      if (!block?.human || (request.question ?? block.reason) !== block.reason) {
        const problem = block?.human
          ? 'it asks another question now'
          : `it has asked no question, and ${standing(task)}`;
        throw refused('no-question', `cannot answer '${name}': ${problem}`, {
          data: { task: name },
          hint: `'git handoff status' lists the questions; to add to this task, run 'git handoff note ${name} TEXT'`,
        });
      }
      // The answer is stored twice: as a note, which lists and searches show, and as the reason for reopening.
      return [
        { type: 'note', subject: task.uid, preconditions: {}, body: { text: `Answer: ${text}` } },
        reopenStatement(task, { reason: text }),
      ];
    },
  });
  return taskReply(context, written);
}
