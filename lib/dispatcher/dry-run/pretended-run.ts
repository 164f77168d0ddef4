// A run in a pretended world, where every job succeeds and all take equally long. It uses the real run's survey and
// decision, on a copy of the board that is never stored.

import { type Board, Draft } from '../../model/board.js';
import { sumOfCosts } from '../../model/cost.js';
import { saveTask } from '../../model/indexes.js';
import { MERGE_QUEUE } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { type Decision, decide, type Observation } from '../decide.js';
import { heldTasksOf } from '../held-task.js';
import { type AgentState, NEVER, type PlannedJob } from '../plan.js';
import type { Scope } from '../scope.js';
import { Survey, type Surveyed } from '../survey.js';
import { Workplace } from '../workplace.js';
import { ScannedOverlay } from './scanned-overlay.js';

export interface PretendedStart {
  task: Task;
  /** The merge queue, for a task that was submitted before the run. */
  agent: string;
}

/** A submission that the run has made or reviewed, which the copy of the board knows nothing of. */
interface PretendedSubmission {
  approvalsLacking: number;
  /** Those who may still review it. */
  reviewers: string[];
  /** Only a merge at the host would land it. */
  isPullRequest: boolean;
}

/** How many approvals a task's work will need, as far as that is known before it is made. */
type ApprovalsFor = (task: Task) => number;

export interface PretendedRun {
  /** The tasks that the run would take up, in that order. */
  starts: PretendedStart[];
  costUsd: number | null;
  end: Decision['end'];
}

export function pretendRun(run: Surveyed, board: Board, scope: Scope, approvalsFor: ApprovalsFor): PretendedRun {
  const world = new PretendedWorld(run, board, scope, approvalsFor);
  for (;;) {
    const seen = world.observe();
    const { start, end } = decide(seen);
    if (end || (start.length === 0 && !world.finishRivals()))
      return { starts: world.starts, costUsd: world.costUsd, end };
    for (const job of start) world.finish(job, seen);
  }
}

/** A pretended start teaches nothing, so an agent of unknown cost would otherwise run alone to the end. */
function asFreeIfUnknown(agent: AgentState): AgentState {
  return { ...agent, expectedUsd: agent.expectedUsd ?? 0 };
}

class PretendedWorld {
  readonly starts: PretendedStart[] = [];
  /** What the starts so far are expected to cost. */
  costUsd: number | null = null;
  private readonly run: Surveyed;
  private readonly board: Draft;
  private readonly survey: Survey;
  private readonly places: Workplace[];
  private readonly approvalsFor: ApprovalsFor;
  private readonly started = new Set<string>();
  private readonly submissions = new Map<string, PretendedSubmission>();

  constructor(run: Surveyed, board: Board, scope: Scope, approvalsFor: ApprovalsFor) {
    this.run = run;
    this.board = new Draft(new ScannedOverlay(board.records));
    this.survey = new Survey(run, this.board, scope);
    this.places = Workplace.all(run.context);
    this.approvalsFor = approvalsFor;
  }

  observe(): Observation {
    const seen = this.survey.observe({ now: Date.now(), places: this.places, jobs: [], started: this.started });
    const pretended = Array.from(this.submissions, ([task, { approvalsLacking, reviewers }]) => ({
      task,
      reviewers: approvalsLacking > 0 ? reviewers : [],
      mayLand: approvalsLacking === 0 && !seen.rivals.areLanding,
    }));
    return {
      ...seen,
      submitted: [...seen.submitted, ...pretended],
      spent: [],
      renewAt: NEVER,
      remote: 'current',
      workers: seen.workers.map(asFreeIfUnknown),
      reviewers: seen.reviewers.map(asFreeIfUnknown),
      isOverBudget: false,
      freeUsd: this.run.roster.spending.freeUsd([{ planned: { kind: 'work' }, costUsd: this.costUsd ?? 0 }]),
      waitsForMore: false,
    };
  }

  finish(job: PlannedJob, seen: Observation): void {
    if (job.kind === 'work' || job.kind === 'review') {
      const expectedUsd = this.run.roster.spending.expectedOf(job.kind === 'work' ? 'worker' : 'reviewer', job.agent);
      this.costUsd = sumOfCosts([this.costUsd, expectedUsd || null]);
    }
    if (job.kind === 'land') for (const task of this.board.tasks(job.tasks)) this.land(task);
    else if (job.kind === 'work') this.work(this.board.requireTask(job.task), job.agent);
    else if (job.kind === 'review') this.review(this.board.requireTask(job.task), job.agent, seen);
    else if (job.kind === 'finish') this.move(job.task, 'done');
    else this.move(job.task, job.kind === 'hand-back' ? 'open' : 'blocked');
  }

  /** Lets the jobs of other machines succeed too. False if there are none. */
  finishRivals(): boolean {
    const rivals = this.survey.rivalTasks(heldTasksOf(this.board, this.places));
    for (const { uid } of rivals) this.move(uid, 'done');
    return rivals.length > 0;
  }

  private work(task: Task, agent: string): void {
    const { reviewers, push } = this.run.settings;
    this.starts.push({ task, agent });
    this.started.add(task.uid);
    if (task.goal) {
      this.move(task.uid, 'done');
      return;
    }
    this.submit(task.uid, {
      approvalsLacking: Math.max(this.approvalsFor(task), reviewers.length > 0 ? 1 : 0),
      reviewers: reviewers.map(({ name }) => name).filter((name) => name !== agent),
      isPullRequest: push,
    });
  }

  private review(task: Task, agent: string, seen: Observation): void {
    const { uid, submission } = task;
    const before = this.submissions.get(uid) ?? {
      approvalsLacking: submission?.gate.person ? Number.POSITIVE_INFINITY : this.survey.approvalsLacking(task),
      reviewers: seen.submitted.find((each) => each.task === uid)?.reviewers ?? [],
      isPullRequest: Boolean(submission?.pushed),
    };
    this.submit(uid, {
      ...before,
      approvalsLacking: before.approvalsLacking - 1,
      reviewers: before.reviewers.filter((name) => name !== agent),
    });
  }

  /** A submission that the run's reviewers cannot get through is forgotten, as it waits for a person. */
  private submit(uid: string, submission: PretendedSubmission): void {
    const getsThrough = submission.approvalsLacking <= submission.reviewers.length;
    if (getsThrough) this.submissions.set(uid, submission);
    else this.submissions.delete(uid);
    this.move(uid, getsThrough ? 'blocked' : this.parked);
  }

  private land(task: Task): void {
    const isPullRequest = this.submissions.get(task.uid)?.isPullRequest ?? Boolean(task.submission?.pushed);
    if (!this.started.has(task.uid) && !isPullRequest) this.starts.push({ task, agent: MERGE_QUEUE });
    this.submissions.delete(task.uid);
    this.move(task.uid, isPullRequest ? this.parked : 'done');
  }

  /** The state of work that waits for a person or the host. A run that stacks goes on as if it had landed. */
  private get parked(): Task['state'] {
    return this.run.settings.stack ? 'done' : 'blocked';
  }

  /** `blocked` keeps a task out of the survey, and its dependents waiting. */
  private move(uid: string, state: Task['state']): void {
    saveTask(this.board, { ...this.board.requireTask(uid), state, claim: null, submission: null });
  }
}
