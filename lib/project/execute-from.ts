// `handoff.executeFrom` narrows whose tasks `run` and `land` take, since taking a task executes what its writers chose.
import { repeatedSetting } from '../git/repository.js';
import { type Context, callerOf } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { tasksAbove } from '../model/goals.js';
import { taskOf } from '../model/state.js';
import { oneLine } from '../views/text.js';

/**
 * Why this machine must leave the task alone, if it must. Every envelope of it and of the tasks above it counts, as even a note
 * on those reaches an agent's prompt.
 */
export function executionBar(context: Context, board: Board, uid: string): string | undefined {
  const { repository } = context;
  if (!repository.config.has('handoff.executefrom')) return undefined;
  const names = repeatedSetting(repository, 'handoff.executeFrom').flatMap((value) => value.split(','));
  const allowed = [callerOf(context).key, ...names.map((name) => name.trim())];
  const nameOf = (key: string): string => board.key(key)?.name ?? key;
  const task = board.requireTask(uid);
  const stranger = [task, ...tasksAbove(board, task)]
    .flatMap((each) => board.effectiveHistory(each.uid))
    .find(({ author: { key } }) => !allowed.includes(key) && !allowed.includes(nameOf(key)));
  if (!stranger) return undefined;
  const where = taskOf(stranger) === uid ? 'it' : 'a task above it';
  return `the key '${oneLine(nameOf(stranger.author.key))}' wrote to ${where}, and is not in handoff.executeFrom`;
}
