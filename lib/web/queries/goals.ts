import type { GoalRow, IndexedTask } from '../shapes.js';
import { descendantsIn } from './family.js';

/** The goals, and the other tasks that have parts and are no part themselves. */
export function listGoals(index: IndexedTask[]): GoalRow[] {
  const descendantsOf = descendantsIn(index);
  return index.flatMap((task) => {
    const below = task.isGoal || task.parent === null ? descendantsOf(task) : [];
    if (!task.isGoal && below.length === 0) return [];
    const { name, title, status, tone } = task.row;
    return {
      name,
      title,
      status: task.state === 'open' ? 'under way' : status,
      tone: task.state === 'open' ? 'active' : tone,
      done: below.filter(({ state }) => state === 'done').length,
      total: below.filter(({ state }) => state !== 'abandoned').length,
    };
  });
}
