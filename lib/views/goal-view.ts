// Goals as replies give them.

import type { GoalView } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { sumOfCosts } from '../model/cost.js';
import { checksIn, type Goal, goalStanding, progressOf, tasksBelow } from '../model/goals.js';
import { hasEnded } from '../model/state.js';

export function toGoalView(board: Board, goal: Goal): GoalView {
  const below = tasksBelow(board, goal);
  const own = new Set(below.map(({ uid }) => uid));
  const awaited = below.flatMap((task) => (hasEnded(task) ? [] : task.definition.after.filter((uid) => !own.has(uid))));
  const after = board.tasks(new Set(awaited)).flatMap((task) => (hasEnded(task) ? [] : task.name));
  return {
    id: goal.name,
    title: goal.definition.title,
    context: goal.definition.body,
    acceptance: goal.goal.acceptance,
    ...(after.length > 0 && { after }),
    standing: goalStanding(board, goal),
    tasks: progressOf(below),
    checks: checksIn(board.effectiveHistory(goal.uid)),
    costUsd: sumOfCosts([goal, ...below].map(({ costUsd }) => costUsd)),
  };
}
