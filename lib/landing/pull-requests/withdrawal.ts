// Takes back our status from a pull request whose work has left the queue, and closes that of an abandoned task.
// It takes no claim, since neither act changes anything when it is repeated, by this machine or another.
import { isDeepStrictEqual } from 'node:util';
import type { PullRequestAnnotation } from '../../generated/types.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Context } from '../../ledger/context.js';
import type { Submission, Task } from '../../model/state.js';
import { Lander } from '../lander.js';
import { noteStatement } from '../statements.js';
import { withdrawnStatus } from './description.js';
import { type Host, postStatus } from './host.js';
import { noteMerges } from './untended.js';

/** `task` is one of `lapsedPullRequests`. A failure is only a warning, and leaves it one of them. */
export function withdraw(context: Context, host: Host, task: Task): Promise<void> {
  return orWarn(context, `${task.pullRequest?.url} may still be merged`, () => tellHost(context, host, task));
}

async function tellHost(context: Context, host: Host, task: Task): Promise<void> {
  const recorded = task.pullRequest as PullRequestAnnotation;
  const { checked, ...kept } = recorded;
  const { number, url } = recorded;
  const isAbandoned = task.state === 'abandoned';
  await host.look([number]);
  const isOpen = host.latest(number)?.state === 'open';
  if (isOpen && checked) await postStatus(context, host, url, checked, withdrawnStatus(task));
  if (isOpen && isAbandoned) await host.forge.closePullRequest(number);

  const done = isAbandoned ? 'is closed, as its task was abandoned' : 'no longer has a passing status';
  const detail = isOpen ? done : 'has ended';
  const annotation = {
    ...kept,
    submission: (task.submission as Submission).id,
    waitsFor: null,
    detail,
    described: 'withdrawn',
    ...(isAbandoned && { isClosed: true }),
  };
  await new Lander(context).write(({ board }) =>
    isDeepStrictEqual(board.requireTask(task.uid).pullRequest, recorded)
      ? [noteStatement(task, `${url} ${detail}`, { 'pull-request': annotation })]
      : [],
  );
  await noteMerges(context, host, [task]);
}
