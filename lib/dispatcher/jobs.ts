// The jobs that are under way, and the bookkeeping when one ends.

import { asHandoffError, type HandoffError } from '../errors.js';
import type { Board } from '../model/board.js';
import { liveSubmission } from '../model/stage.js';
import type { Task } from '../model/state.js';
import type { Target } from '../project/target.js';
import { carryOut } from './carry-out.js';
import type { RunningJob } from './decide.js';
import { failureKindOf, responseTo } from './failure.js';
import { isOutage, type Job, longestOutageMs, type Run } from './job.js';
import { stampOf } from './obstacles.js';
import { NEVER, type PlannedJob, tasksOf } from './plan.js';
import type { RemotePoller } from './remote/remote-poller.js';
import { reviewRound, workRound } from './rounds.js';
import { MOST } from './start-limits.js';
import { saveIfStopped } from './stops.js';

/** The ways in which an agent ends its own claim. */
const OWN_ENDINGS = ['yielded', 'blocked', 'released', 'done'];

/** A job with what was known when it began. */
interface Begun {
  job: Job;
  board: Board;
  target: Target;
  tasks: Task[];
}

export class Jobs {
  /** Why the run cannot go on, once that is so. */
  failure: unknown;
  /** When the latest job ended. */
  endedAt = 0;
  endedCount = 0;
  /** The tasks that ended jobs have held. */
  readonly claimed = new Set<string>();
  private readonly running = new Map<Job, Promise<void>>();
  /** By task, the state that it had when a job for it last failed. */
  private readonly failedIn = new Map<string, string>();
  /** By task, since when every job for it has ended in an outage. */
  private readonly cutOffSince = new Map<string, number>();
  private failuresInARow = 0;
  private lastId = 0;
  private readonly run: Run;
  private readonly poller: RemotePoller;
  private readonly onEnd: () => void;

  constructor(run: Run, poller: RemotePoller, onEnd: () => void) {
    this.run = run;
    this.poller = poller;
    this.onEnd = onEnd;
  }

  get all(): Job[] {
    return [...this.running.keys()];
  }

  /** The tasks that count towards `--max-tasks`. One that another machine won does not, once its job has ended. */
  get started(): Set<string> {
    const working = this.all.flatMap(({ planned }) => (planned.kind === 'work' ? planned.task : []));
    return new Set([...this.claimed, ...working]);
  }

  start(planned: PlannedJob, board: Board, target: Target): void {
    const now = Date.now();
    const tasks = tasksOf(planned).flatMap((uid) => board.task(uid) ?? []);
    const job: Job = {
      id: ++this.lastId,
      planned,
      name: tasks[0]?.name ?? '',
      slot: 'agent' in planned ? this.freeSlot() : null,
      attempt: null,
      startedAt: now,
      activity: planned.kind,
      activeAt: now,
      costUsd: 0,
      stop: new AbortController(),
    };
    const ended = this.runToEnd({ job, board, target, tasks })
      .catch((error: unknown) => {
        this.failure = error;
      })
      .finally(() => {
        this.running.delete(job);
        if (job.heldTask) this.claimed.add(job.heldTask.task.uid);
        this.endedAt = Date.now();
        this.endedCount++;
        this.onEnd();
      });
    this.running.set(job, ended);
  }

  stop(ids: number[]): void {
    for (const { id, stop } of this.all) if (ids.includes(id)) stop.abort();
  }

  async settled(): Promise<void> {
    await Promise.all(this.running.values());
  }

  private freeSlot(): number {
    let slot = 1;
    while (this.all.some((job) => job.slot === slot)) slot++;
    return slot;
  }

  private async runToEnd(begun: Begun): Promise<void> {
    const { job, board, tasks } = begun;
    let error: HandoffError | undefined;
    const cancellation = new AbortController();
    const signal = AbortSignal.any([this.run.signal, cancellation.signal]);
    job.cancel = (): void => cancellation.abort();
    try {
      const obstacles = await carryOut({ ...this.run, signal }, job, board).finally(() => saveIfStopped(this.run, job));
      if (job.planned.kind === 'work') this.failuresInARow = 0;
      for (const task of tasks) this.putAside(begun, task, obstacles.get(task.uid));
    } catch (thrown) {
      error = asHandoffError(thrown);
      this.respond(begun, error, thrown, signal.aborted);
    }
    for (const task of tasks) {
      if (error) this.run.limits.lastErrors.set(task.uid, error.message);
      if (!isOutage(error)) this.cutOffSince.delete(task.uid);
      this.count(begun, task, error);
    }
  }

  private respond(begun: Begun, error: HandoffError | undefined, thrown: unknown, isStopping: boolean): void {
    const { board, target, tasks } = begun;
    const key = tasks[0]?.uid ?? '';
    const kind = failureKindOf(error?.code);
    // A job that fails has often claimed its task and let it go, so a new owner is news only after a race for the task.
    const ownersCount = kind === 'lost-race' && error?.code !== 'target-moved';
    const state = tasks.map(({ uid, ownership }) => [stampOf(board, target, uid), ownersCount && ownership]).join();
    const cutOffSince = this.cutOffSince.get(key) ?? Date.now();
    const response = responseTo({
      kind,
      isStopping,
      isRepeat: this.failedIn.get(key) === state,
      isOutageTooLong: Date.now() - cutOffSince > longestOutageMs(this.run.settings),
      failuresInARow: this.failuresInARow,
    });
    if (kind === 'outage') this.cutOffSince.set(key, cutOffSince);
    else this.failedIn.set(key, state);

    if (response === 'end-run') this.failure = thrown;
    if (response === 'await-remote') this.poller.lost(error);
    if (response === 'put-aside-and-count') this.failuresInARow++;
    if (!error || response === 'try-again' || response === 'await-remote') return;
    const detail = error.hint ? `${error.message}; ${error.hint.split('\n')[0]}` : error.message;
    for (const task of tasks) this.putAside(begun, task, detail);
  }

  /** Counts a job towards the limits on starting again. Outages before an agent, and rests, are bounded elsewhere. */
  private count(begun: Begun, task: Task, error: HandoffError | undefined): void {
    const { job, board, target } = begun;
    const { planned } = job;
    const { limits, obstacles, roster, settings } = this.run;
    const { uid } = task;
    if ('agent' in planned && (planned.kind === 'review' || job.hasStartedAgent)) {
      limits.fruitless.forget(uid);
      if (roster.restsUntil(planned.agent) > job.startedAt) return;
      if (planned.kind === 'review') limits.review.add(uid, reviewRound(task));
      else limits.work.add(uid, workRound(board, task, settings));
    } else if (planned.kind === 'land' && this.run.pullRequests?.follows(uid)) {
      limits.fruitless.forget(uid);
    } else if (obstacles.of(uid) && planned.kind !== 'hand-back') {
      limits.fruitless.forget(uid);
    } else if (!isOutage(error)) {
      const round = { id: stampOf(board, target, uid), charged: 0 };
      limits.fruitless.add(uid, round);
      if (limits.fruitless.uncharged(uid, round) < MOST.fruitlessJobs) return;
      // A task that is put aside is handed back, so putting it aside would not end the tries at that.
      if (planned.kind === 'hand-back') this.failure ??= error;
      this.putAside(
        begun,
        task,
        `the run tried to ${planned.kind} it ${MOST.fruitlessJobs} times, and it did not move`,
      );
    }
  }

  private putAside({ board, target }: Begun, { uid, name }: Task, detail: string | undefined): void {
    if (!detail) return;
    this.run.obstacles.put(uid, detail, stampOf(board, target, uid));
    this.run.tell(name, `put aside: ${detail}`);
  }
}

/** How a job stands on this board. It notes the time at which the job's agent is first seen to have finished. */
export function observeJob(job: Job, board: Board, now: number): RunningJob {
  const { id, planned, heldTask, stop } = job;
  const claim = heldTask?.task.claim?.id;
  // A board that was read before the claim was made has no such run.
  const ending = heldTask && board.task(heldTask.task.uid)?.runs.find((run) => run.id === claim)?.outcome;
  const isOwnEnding = ending !== undefined && OWN_ENDINGS.includes(ending);
  const hasNothingToReview = planned.kind === 'review' && !liveSubmission(board.requireTask(planned.task));
  if (isOwnEnding || hasNothingToReview) job.finishedAt ??= now;
  return {
    id,
    planned,
    hasLostClaim: ending !== undefined && !isOwnEnding,
    finishedAt: Math.min(job.finishedAt ?? NEVER, job.overspentAt ?? NEVER),
    isStopping: stop.signal.aborted,
  };
}
