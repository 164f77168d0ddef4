// Gets a task ready for its agent: a claim, a worktree with the earlier work and the fresh target in it, and the set-up.

import { randomUUID } from 'node:crypto';
import type { Failure, RunningOptions } from '../checkouts/check-run.js';
import { isNetworkFault } from '../checkouts/network-fault.js';
import { readsAlike } from '../checkouts/set-up.js';
import { refused } from '../errors.js';
import { Lander } from '../landing/lander.js';
import { RED_TARGET_LABEL, reportRedTarget } from '../landing/red-target.js';
import { mayHaveHappened } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { latestWorktree } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { stageOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import type { GroundCommit } from '../project/ground.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { termsFor } from '../sandbox/confine.js';
import { hasWork, needsResume, take } from './claims.js';
import { earlierWork } from './earlier-work.js';
import { type HeldTask, heldTasksOf } from './held-task.js';
import { type Job, type Run, retryThroughOutage, show } from './job.js';
import { stampOf } from './obstacles.js';
import { tidy } from './tidy.js';
import { Workplace } from './workplace.js';

/** Takes the task, unless this clone holds it already, and fills its worktree. */
export async function occupy(
  run: Run,
  job: Job,
  board: Board,
  task: Task,
  agent: string,
  target: GroundCommit,
  policy: Policy | null,
): Promise<HeldTask> {
  const { context, settings } = run;
  const own = Workplace.all(context).filter(({ mark, exists }) => mark.task === task.uid && exists);
  const [held] = heldTasksOf(board, own);
  const latest = latestWorktree(board.effectiveHistory(task.uid));
  const isMove = task.state === 'waiting' && task.handoff?.origin === 'move';
  const kept = own.find(({ id }) => id === latest) ?? (isMove ? await Workplace.borrow(context, task) : undefined);
  const isNew = !kept || kept.mark.state === 'empty';
  const work = isNew ? await earlierWork(context, board, task) : undefined;
  const place =
    kept ??
    own.find(({ mark }) => mark.state === 'empty' && mark.branch) ??
    (await newPlace(run, board, task, target, policy));
  if (place.mark.state !== 'borrowed') place.unlock();
  if (isNew && needsResume(task)) await place.fill(target.commit, work);

  const terms = {
    tip: target.commit,
    ...(target.on && { on: target.on }),
    // Work that came back from a pull request goes to it again, whichever run takes it.
    ...((settings.push || (stageOf(task) === 'returned' && task.pullRequest)) && { push: true }),
    ...(settings.reviewers.length > 0 && { review: true }),
  };
  const request = { terms, branch: place.mark.branch, ttlMs: settings.ttlMs, operation: randomUUID() };
  const holder = await place.contextOf(agent);
  if (!held) await run.pace.turn('claim');
  const claim = held
    ? task.claim
    : await retryThroughOutage(run, () => take(holder, task, request)).catch((error: unknown) => {
        // The files are only a copy of the handoff's, so the worktree can go.
        if (isNew && !mayHaveHappened(error)) place.update({ state: 'empty' });
        throw error;
      });
  job.heldTask = { task: { ...task, claim }, place };
  if (place.mark.state === 'empty') await place.fill(target.commit, work);
  return job.heldTask;
}

/** Dependencies can hold their own absolute path, as a virtualenv does, so a worktree that has them is reused in place. */
async function newPlace(run: Run, board: Board, task: Task, target: Target, policy: Policy | null): Promise<Workplace> {
  if (!policy?.setup.length) return Workplace.make(run.context, task, target.commit);
  // The task that this one waited for may have landed only a moment ago.
  await tidy(run, board, Workplace.all(run.context));
  return Workplace.make(run.context, task, target.commit, { reusable: true });
}

/**
 * Gives the task's worktree its dependencies. Returns a failure that is the task's own to mend. One that is not throws,
 * and costs the task no attempt.
 */
export async function setUpFor(
  run: Run,
  job: Job,
  holder: Context,
  { definition }: Task,
  target: Target,
  policy: Policy | null,
): Promise<Failure | undefined> {
  const { place } = job.heldTask as HeldTask;
  const options: RunningOptions = {
    signal: run.signal,
    timeoutMs: run.settings.timeoutMs,
    sandbox: termsFor(run.context, policy),
    onStart: (command) => show(job, commandText(command)),
    loggingOf: () => ({ tasks: [job.name], kind: 'set-up' }),
  };
  // One failure may be bad luck, so only a second one counts.
  const failure = (await place.setUp(holder, policy, options)) && (await place.setUp(holder, policy, options));
  if (!failure || definition.labels.includes(RED_TARGET_LABEL)) return failure;
  const what = `the set-up command '${commandText(failure.check.command)}'`;
  if (isNetworkFault(failure)) throw refused('setup-failed', `${what} could not reach the network`);
  if (!(await readsAlike(await place.checkout(), policy?.setup ?? [], ['HEAD', target.commit]))) return failure;
  if (await hasWork(holder)) throw refused('setup-failed', `${what} ${failure.how}`);
  const error = await retryThroughOutage(run, () => reportRedTarget(new Lander(run.context), target, failure));
  const { board } = await readSnapshot(run.context, { quiet: true });
  run.obstacles.breakSetup(error.message, stampOf(board, target));
  throw error;
}
