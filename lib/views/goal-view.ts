// Goals as replies give them.

import type { GoalView } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { sumOfCosts } from '../model/cost.js';
import { checksIn, type Goal, goalStanding, progressOf, tasksBelow } from '../model/goals.js';

export function toGoalView(board: Board, goal: Goal): GoalView {
  const below = tasksBelow(board, goal);
  return {
    id: goal.name,
    title: goal.definition.title,
    context: goal.definition.body,
    acceptance: goal.goal.acceptance,
    standing: goalStanding(board, goal),
    tasks: progressOf(below),
    checks: checksIn(board.effectiveHistory(goal.uid)),
    costUsd: sumOfCosts([goal, ...below].map(({ costUsd }) => costUsd)),
  };
}
