// What the ledger knows of a task's pull request.
import type { PullRequestView } from '../generated/types.js';
import { liveSubmission } from './stage.js';
import type { Task, TaskSummary } from './state.js';

/** What it waits for is given only while that was said of the submission which stands. */
export function pullRequestOf(task: Task): PullRequestView | undefined {
  if (!task.pullRequest) return undefined;
  const { submission, number, url, waitsFor, detail } = task.pullRequest;
  const isCurrent = waitsFor !== null && liveSubmission(task, submission) !== undefined;
  return { number, url, waitsFor: isCurrent ? waitsFor : null, detail: isCurrent ? detail : null };
}

/** Whether only a person at the host can move the task on: by a review, a merge, a mend of the target, or opening it. */
export function awaitsPersonAtHost({ stage, pullRequest }: Pick<TaskSummary, 'stage' | 'pullRequest'>): boolean {
  if (stage !== 'pull-request') return false;
  return !pullRequest || ['review', 'merge', 'target'].includes(pullRequest.waitsFor ?? '');
}
