// What keeps a submission from landing, whatever its approvals.
import type { Board } from '../../model/board.js';
import { unfinishedBefore } from '../../model/graph.js';
import { changedBelow, unlandedBelow } from '../../model/stack.js';
import type { Task } from '../../model/state.js';
import { unseenWords } from '../../model/steering.js';
import { listOf } from '../../views/text.js';
import type { Obstacle } from '../shapes.js';

export function obstacleOf(board: Board, task: Task): Obstacle | undefined {
  const changed = changedBelow(board, task);
  if (changed.length > 0)
    return { goesBack: true, text: `it goes back to an agent, as the work of ${namesOf(changed)} was taken back` };
  if (unseenWords(board, task).length > 0)
    return { goesBack: true, text: "it goes back to an agent, which has not seen a person's later note or edit" };
  const awaited = [...unlandedBelow(board, task), ...unfinishedBefore(board, task)];
  return awaited.length > 0 ? { goesBack: false, text: `it can land only after ${namesOf(awaited)}` } : undefined;
}

function namesOf(tasks: Task[]): string {
  return listOf([...new Set(tasks.map(({ name }) => name))], 4);
}
