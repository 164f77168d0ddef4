// The goals that a run may check now. They are in no ready queue, since no worker may take one.
import type { Board } from '../../model/board.js';
import { Delays } from '../../model/delays.js';
import { goalStanding, unfinishedGoals } from '../../model/goals.js';
import { summarize } from '../../model/indexes.js';
import { hasExpired, type TaskSummary } from '../../model/state.js';

/** A goal whose checker has vanished is due again once that claim has expired. */
export function dueGoals(board: Board, time: string): TaskSummary[] {
  const delays = new Delays(board, time);
  return unfinishedGoals(board)
    .filter(({ goal }) => goal.acceptance.length > 0)
    .filter((goal) => (goal.claim ? hasExpired(goal.claim, time) : goalStanding(board, goal) === 'due'))
    .map(summarize)
    .filter((goal) => !delays.on(goal));
}
