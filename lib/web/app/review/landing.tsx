// Where a submission is to land, or has landed.
import type { VNode } from 'preact';
import type { TaskView } from '../../../generated/types.js';
import { shortId } from '../../../views/text.js';

export function Destination({ task: { submission, stage } }: { task: TaskView }): VNode | null {
  if (!submission) return null;
  const isOnItsWay = stage !== null && stage !== 'landed' && stage !== 'returned';
  return (
    <p>
      <bdi>{submission.agent}</bdi> {isOnItsWay ? 'wants to land' : 'submitted'}{' '}
      <code>{shortId(submission.commit)}</code> {isOnItsWay ? 'on' : 'for'} <code>{submission.target}</code>
    </p>
  );
}

export function Landed({ landed: { target, commit } }: { landed: NonNullable<TaskView['landed']> }): VNode {
  return (
    <section class="callout good">
      <h2>It has landed</h2>
      <p>
        It is on <code>{target}</code> as <code>{shortId(commit)}</code>.
      </p>
    </section>
  );
}
