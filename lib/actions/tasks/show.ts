import type { ShowReply } from '../../generated/types.js';
import { type Context, callerOf } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { attemptsIn } from '../../views/attempt-view.js';
import { toDependencyTree } from '../../views/dependency-tree.js';
import { reasonOf, toLink, toQuestions, toTaskView } from '../../views/task-view.js';
import { findMeant, findTask } from '../find-task.js';

export interface ShowRequest {
  task?: string;
}

export async function show(context: Context, request: ShowRequest = {}): Promise<ShowReply> {
  const { board } = await readSnapshot(context);
  const task =
    request.task === undefined ? findMeant(board, callerOf(context), undefined) : findTask(board, request.task);
  return {
    task: toTaskView(board, task, context.now()),
    reason: reasonOf(board, task),
    questions: toQuestions(board.effectiveHistory(task.uid)),
    tree: toDependencyTree(board, task),
    dependents: board.tasks(task.dependents).map(toLink),
    attempts: attemptsIn(board.effectiveHistory(task.uid)),
  };
}
