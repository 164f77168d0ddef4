// Examines submitted work before anyone reviews it, so that one review is enough.

import { HandoffError } from '../errors.js';
import { withChecker } from '../gate/checker.js';
import { readObjects } from '../git/objects.js';
import { requireCommit } from '../git/revisions.js';
import { examineAlone } from '../landing/examine.js';
import { Lander } from '../landing/lander.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { unlandedBelow } from '../model/stack.js';
import { liveSubmission, stageOf } from '../model/stage.js';
import type { Submission, Task } from '../model/state.js';
import { policyAt } from '../project/policy.js';
import { fetchTarget } from '../project/target.js';
import { SubmissionPolicies } from '../project/unattended-policy.js';
import { type Job, type Run, retryThroughOutage, show } from './job.js';

/** Work that needs no review is left to the lander, which examines a whole batch at once. A reviewer's own job examines too. */
export async function examineIfAwaited(run: Run, job: Job, { uid }: Task): Promise<void> {
  const { board } = await readSnapshot(run.context, { quiet: true });
  const task = board.requireTask(uid);
  const isAwaited = stageOf(task) === 'review' || liveSubmission(task)?.pushed || unlandedBelow(board, task).length > 0;
  if (isAwaited && !run.signal.aborted) await examine(run, job, task);
}

export async function examine(run: Run, job: Job, { uid }: Task): Promise<void> {
  const { context, signal, settings } = run;
  const { git } = context.repository;
  const target = await retryThroughOutage(run, () => fetchTarget(context, { work: true }));
  const { board } = await readSnapshot(context, { quiet: true });
  const task = board.requireTask(uid);
  if (liveSubmission(task)?.target !== target.branch) return;
  const policy = await new SubmissionPolicies(git, board, target, await policyAt(git, target)).of(task);
  // Stacked work is tried on what it was built on, as the target cannot have that yet.
  const { base } = task.submission as Submission;
  const isStacked = unlandedBelow(board, task).length > 0 && (await readObjects(git, [base]))[0];
  const ground = isStacked ? { ...target, ...(await requireCommit(git, base)) } : target;
  const options = { signal, timeoutMs: settings.timeoutMs, onProgress: (line: string) => show(job, line) };
  const lander = new Lander(context, settings.ttlMs);
  await withChecker(context, options, (checker) =>
    retryThroughOutage(run, () => examineAlone({ git, board, target: ground, policy, lander, checker }, task)),
  ).catch((error: unknown) => {
    // Someone has withdrawn, edited or taken it meanwhile. Whoever lands it examines it again.
    if (!(error instanceof HandoffError && error.code === 'queue-changed')) throw error;
  });
}
