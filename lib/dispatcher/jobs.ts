// The steps that are under way, and what their failures mean for the run.

import { asHandoffError } from '../errors.js';
import type { Board } from '../model/board.js';
import { liveSubmission } from '../model/stage.js';
import type { Task } from '../model/state.js';
import type { Target } from '../project/target.js';
import { carryOut } from './carry-out.js';
import { isOutage, type Job, type Run } from './job.js';
import { stampOf } from './obstacles.js';
import { type PlannedJob, tasksOf } from './plan.js';
import type { RemotePoller } from './remote-poller.js';

/** How long an agent may go on after it has ended its claim, to write its last words. */
const GRACE_MS = 30_000;
/** So many failed steps in a row show a fault of the machine's, which would meet every task. */
const MOST_FAILURES = 5;
/** Someone else moved the task, or the target, first. */
const LOST_RACES = [
  ...['ownership-changed', 'claim-lost', 'not-holder', 'wrong-state', 'handoff-changed'],
  ...['not-submitted', 'submission-changed', 'being-landed', 'queue-changed', 'target-moved'],
];
/** These concern one task, or the target, and say nothing of the machine. */
const OBSTACLES = ['work-missing', 'setup-failed', 'target-red', 'bad-policy', 'target-busy', 'target-refused'];

export class Jobs {
  /** Why the run cannot go on, once that is so. */
  failure: unknown;
  /** When the latest job ended. */
  endedAt = 0;
  /** The tasks that ended jobs have held. */
  readonly claimed = new Set<string>();
  private readonly running = new Map<Job, Promise<void>>();
  /** By task, the state in which a step last failed. To fail twice in one state is no bad luck. */
  private readonly lostAt = new Map<string, string>();
  private failures = 0;
  private readonly run: Run;
  private readonly poller: RemotePoller;
  private readonly wake: () => void;

  constructor(run: Run, poller: RemotePoller, wake: () => void) {
    this.run = run;
    this.poller = poller;
    this.wake = wake;
  }

  get all(): Job[] {
    return [...this.running.keys()];
  }

  start(planned: PlannedJob, board: Board, target: Target): void {
    const now = Date.now();
    const tasks = tasksOf(planned).flatMap((uid) => board.task(uid) ?? []);
    const stamps = new Map(tasks.map(({ uid }) => [uid, stampOf(board, target, uid)]));
    const slot = 'agent' in planned ? this.freeSlot() : null;
    const job: Job = {
      ...{ planned, slot, name: tasks[0]?.name ?? '', attempt: null, costUsd: 0 },
      ...{ startedAt: now, activeAt: now, activity: planned.kind, stop: new AbortController() },
    };
    const putAside = (obstacles: Map<string, string>): void => {
      for (const { uid, name } of tasks) {
        const detail = obstacles.get(uid);
        if (!detail) continue;
        this.run.obstacles.put(uid, detail, stamps.get(uid) as string);
        this.run.tell(name, `put aside: ${detail}`);
      }
    };
    const ended = carryOut(this.run, job, board)
      .then(
        (obstacles) => {
          if (planned.kind === 'work') this.failures = 0;
          return obstacles;
        },
        (error: unknown) => this.obstaclesIn(error, tasks, [...stamps.values()].join()),
      )
      .then(putAside)
      .finally(() => {
        this.running.delete(job);
        if (job.heldTask) this.claimed.add(job.heldTask.task.uid);
        this.endedAt = Date.now();
        this.wake();
      });
    this.running.set(job, ended);
  }

  /** Stops each agent whose work can no longer count. Returns when to look again. */
  stopIdle(board: Board, isOverBudget: boolean): number {
    const now = Date.now();
    for (const job of this.all) {
      const { planned, heldTask, stop } = job;
      if (isOverBudget) stop.abort();
      if (planned.kind === 'review' && !liveSubmission(board.task(planned.task) as Task)) job.finishedAt ??= now;
      const claim = heldTask?.task.claim?.id;
      // A board that was read before the claim was made has no such run.
      const { outcome } = (heldTask && board.task(heldTask.task.uid)?.runs.find(({ id }) => id === claim)) ?? {};
      const wasOwnDoing = ['yielded', 'blocked', 'released', 'done'].includes(outcome ?? '');
      if (wasOwnDoing) job.finishedAt ??= now;
      if ((outcome && !wasOwnDoing) || now >= (job.finishedAt ?? now) + GRACE_MS) stop.abort();
    }
    return Math.min(
      ...this.all.map(({ finishedAt, stop }) =>
        finishedAt && !stop.signal.aborted ? finishedAt + GRACE_MS : Infinity,
      ),
    );
  }

  async settled(): Promise<void> {
    await Promise.all(this.running.values());
  }

  private freeSlot(): number {
    let slot = 1;
    while (this.all.some((job) => job.slot === slot)) slot++;
    return slot;
  }

  private obstaclesIn(thrown: unknown, tasks: Task[], stamp: string): Map<string, string> {
    const error = asHandoffError(thrown);
    if (!error) this.failure = thrown;
    else if (isOutage(error)) this.poller.lost(error);
    else if (!this.run.signal.aborted) {
      const isRace = LOST_RACES.includes(error.code);
      // A step that fails has often claimed its task and let it go, so a new owner is news only after a race for the task.
      const owners = isRace && error.code !== 'target-moved' ? tasks.map(({ ownership }) => ownership) : [];
      const state = [stamp, ...owners].join(' ');
      const key = tasks[0]?.uid ?? '';
      if (!OBSTACLES.includes(error.code) && this.lostAt.get(key) !== state) {
        this.lostAt.set(key, state);
        return new Map();
      }
      const { code, message, hint } = error;
      if (!isRace && !OBSTACLES.includes(code) && ++this.failures >= MOST_FAILURES) this.failure = error;
      const detail = hint ? `${message}; ${hint.split('\n')[0]}` : message;
      return new Map(tasks.map(({ uid }) => [uid, detail]));
    }
    return new Map();
  }
}
