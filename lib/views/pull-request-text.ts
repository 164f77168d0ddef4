// Pull requests, for the terminal.
import type { TaskSummaryView } from '../generated/types.js';
import { oneLine } from './text.js';

/** What a task's pull request waits for, with its link. */
export function pullRequestLine({ pullRequest }: Pick<TaskSummaryView, 'pullRequest'>): string {
  if (!pullRequest) return 'its branch is pushed, and waits for a pull request to be opened and merged at the host';
  const { url, detail } = pullRequest;
  return detail ? `${url} ${oneLine(detail, 400)}` : url;
}
