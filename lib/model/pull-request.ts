// What the ledger knows of a task's pull request.

import type { PullRequestView } from '../generated/types.js';
import { standingReturn } from './attempts.js';
import type { Board } from './board.js';
import { isInQueue, liveSubmission } from './stage.js';
import { type Task, type TaskSummary, UNFINISHED_STATES } from './state.js';

/** What it waits for is given only while that was said of the submission which stands. */
export function pullRequestOf(task: Task): PullRequestView | undefined {
  if (!task.pullRequest) return undefined;
  const { submission, number, url, waitsFor, detail } = task.pullRequest;
  const isCurrent = waitsFor !== null && liveSubmission(task, submission) !== undefined;
  return { number, url, waitsFor: isCurrent ? waitsFor : null, detail: isCurrent ? detail : null };
}

/**
 * The tasks that have left the queue, while the host still shows their work as fit to merge or, once abandoned, as open.
 * `atHome` is the board as the home remote has it. What only this clone has written may yet be set aside, so it does not count.
 */
export function lapsedPullRequests(board: Board, atHome: Board | undefined): Task[] {
  return outsideQueue(board, [...UNFINISHED_STATES, 'abandoned']).filter(
    ({ state, ownership, submission, pullRequest }) => {
      if (!pullRequest || pullRequest.isClosed || submission?.landing || !atHome?.entry(ownership)) return false;
      // What the host itself has sent back shows its failure or its review there already.
      const isUntold = pullRequest.waitsFor !== null || state === 'blocked';
      return state === 'abandoned' || (isUntold && pullRequest.checked !== undefined);
    },
  );
}

/** The unfinished tasks that are out of the queue, and whose pull request a person could merge without any turn seeing it. */
export function untendedPullRequests(board: Board): Task[] {
  return outsideQueue(board, UNFINISHED_STATES).filter(
    ({ pullRequest, submission }) => !pullRequest?.isClosed && !pullRequest?.mergedAs && !submission?.landing,
  );
}

function outsideQueue(board: Board, states: Task['state'][]): Task[] {
  const outside = states.flatMap((state) =>
    [...board.queue(state)].filter(({ pullRequest, stage }) => pullRequest && !isInQueue(stage)),
  );
  return board.tasks(outside.map(({ uid }) => uid));
}

/** Whether its latest submission came back for a review at the host, where a reviewer can be answered in words. */
export function isBackFromHostReview(board: Board, { uid }: Task): boolean {
  const last = standingReturn(board.effectiveHistory(uid));
  if (last?.annotations?.returned?.why !== 'rejected') return false;
  return board.operationOf(last).some(({ annotations }) => annotations?.['pull-request']);
}

/** Whether only a person at the host can move the task on: by a review, a merge, a mend of the target, or opening it. */
export function awaitsPersonAtHost({ stage, pullRequest }: Pick<TaskSummary, 'stage' | 'pullRequest'>): boolean {
  if (stage !== 'pull-request') return false;
  return !pullRequest || ['review', 'merge', 'target'].includes(pullRequest.waitsFor ?? '');
}
