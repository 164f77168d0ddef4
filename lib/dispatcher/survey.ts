// Reads from the ledger and the worktrees what a run's decision needs to know. It changes nothing and starts no process.

import { join } from 'node:path';
import { goalsToFinish } from '../actions/ownership/finish-goals.js';
import { wasStarted } from '../actions/worktrees/start.js';
import { registeredWorktrees } from '../git/worktrees.js';
import { Lander } from '../landing/lander.js';
import { RED_TARGET_LABEL } from '../landing/red-target.js';
import { callerOf, worktreeId } from '../ledger/context.js';
import { isDispatched, pastAttemptsOf, unclearReviews } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { Delays } from '../model/delays.js';
import { unfinishedBefore, waitedForBy } from '../model/graph.js';
import { summarize } from '../model/indexes.js';
import { readyTasks } from '../model/ready.js';
import { abandonedBelow, stackFor, unlandedBelow } from '../model/stack.js';
import { countedApprovals, isInQueue, isSameAuthor, submittedTasks, verdictsOn } from '../model/stage.js';
import { type Claim, hasEnded, type Submission, type Task, type TaskSummary } from '../model/state.js';
import { isOutdated } from '../model/steering.js';
import { type CapUse, capUseOf } from '../model/task-cost.js';
import { executionBar } from '../project/execute-from.js';
import { lastSetback, stuckQuestion } from '../views/run-prompts.js';
import { allotmentOf } from './cost/allotment.js';
import type { Observation, Rivals } from './decide.js';
import { dueGoals } from './goals/due-goals.js';
import { type HeldTask, heldTasksOf } from './held-task.js';
import type { Run } from './job.js';
import { type Candidate, type Submitted, tasksOf } from './plan.js';
import { reviewRound, workRound } from './rounds.js';
import type { Scope } from './scope.js';
import { abandonedQuestion, stackableTasks } from './stacking.js';
import { hasUsedAttempts, MOST } from './start-limits.js';
import type { Workplace } from './workplace.js';

/** The parts of a run that a survey reads. A dry run has them too. */
export type Surveyed = Pick<
  Run,
  'context' | 'settings' | 'roster' | 'obstacles' | 'limits' | 'dropped' | 'pullRequests'
>;

type Given = Pick<Observation, 'now' | 'jobs' | 'started'> & { places: Workplace[] };

export class Survey {
  private readonly run: Surveyed;
  private readonly board: Board;
  private readonly scope: Scope;

  constructor(run: Surveyed, board: Board, scope: Scope) {
    this.run = run;
    this.board = board;
    this.scope = scope;
  }

  /** All of an observation that comes from the ledger, the settings and the roster. */
  observe(given: Given): Omit<Observation, 'spent' | 'renewAt' | 'remote' | 'isOverBudget' | 'freeUsd'> {
    const { now, jobs, started, places } = given;
    const { settings, roster, obstacles } = this.run;
    const heldTasks = heldTasksOf(this.board, places);
    const rivals = this.rivals(this.rivalTasks(heldTasks), now);
    return {
      now,
      jobs,
      started,
      rivals,
      workers: roster.states('worker'),
      reviewers: roster.states('reviewer'),
      escalation: roster.escalation,
      candidates: this.candidates(heldTasks, given),
      submitted: this.submitted(rivals, now),
      finishedGoals: goalsToFinish(this.board).flatMap(({ uid }) => (obstacles.of(uid) ? [] : uid)),
      maxTasks: settings.maxTasks,
      retryAt: obstacles.retryAt,
      waitsForMore: settings.wait,
    };
  }

  /** The tasks that other clones' runs and landers hold. Each of those claims ends soon, or expires. */
  rivalTasks(heldTasks: HeldTask[]): TaskSummary[] {
    const { board, run, scope } = this;
    const time = run.context.now().toISOString();
    return [...board.queue('claimed')].filter((task) => {
      if (task.stage === 'landing') return !new Lander(run.context).mayTake(board.requireTask(task.uid));
      const isOurs = heldTasks.some((held) => held.task.uid === task.uid);
      return !isOurs && (task.claim as Claim).expiresAt > time && isDispatched(board, task) && scope.has(board, task);
    });
  }

  /** A run with a reviewer lands nothing unreviewed, whatever the policy allows. */
  approvalsLacking(task: Task): number {
    const submission = task.submission as Submission;
    const needed = Math.max(submission.gate.approvals, this.run.settings.reviewers.length > 0 ? 1 : 0);
    return Math.max(0, needed - countedApprovals(this.board, submission).length);
  }

  capUse(task: Task): CapUse {
    return capUseOf(this.board, task, this.run.settings.maxTaskCostUsd);
  }

  /** Why no agent of this run can work on the task now. */
  obstacleTo({ uid, definition }: Task): string | undefined {
    const { obstacles } = this.run;
    const mendsTarget = definition.labels.includes(RED_TARGET_LABEL);
    return obstacles.of(uid) ?? (mendsTarget ? undefined : obstacles.brokenSetup?.detail);
  }

  private rivals(tasks: TaskSummary[], now: number): Rivals {
    const { board, run, scope } = this;
    const firstExpiry = Math.min(...tasks.map(({ claim }) => Date.parse((claim as Claim).expiresAt)));
    const hasOpenTask = (): boolean => {
      for (const task of board.queue('open')) if (scope.has(board, task)) return true;
      return false;
    };
    return {
      expiresAt: now + firstExpiry - run.context.now().getTime(),
      areLanding: tasks.some(({ stage }) => stage === 'landing'),
      areAwaited: tasks.some(({ uid }) => waitedForBy(board.requireTask(uid)).length > 0) && hasOpenTask(),
    };
  }

  /** What this clone holds, then as many ready tasks as could start. The rest of the queue is not read. */
  private candidates(heldTasks: HeldTask[], { now, jobs, started, places }: Given): Candidate[] {
    const { board, run } = this;
    const { workers, maxTasks } = run.settings;
    const held = heldTasks.map(({ task }) => this.candidate(task, places, (task.claim as Claim).holder.agent));
    const taken = new Set([...jobs.flatMap(({ planned }) => tasksOf(planned)), ...held.map(({ task }) => task)]);
    const ready = new Map<string, { task: Task; candidate: Candidate }>();
    /** Adds the task if this run may take it, and says whether it could start now. */
    const consider = (summary: TaskSummary): boolean => {
      const { uid } = summary;
      if (taken.has(uid) || (started.size >= maxTasks && !started.has(uid)) || !this.isOffered(summary)) return false;
      const task = board.requireTask(uid);
      if (this.mustWait(task)) return false;
      const candidate = ready.get(uid)?.candidate ?? this.candidate(task, places, null);
      ready.set(uid, { task, candidate });
      return !candidate.isPutAside && candidate.notBefore <= now;
    };
    const time = run.context.now().toISOString();
    const wanted = workers.reduce((sum, { slots }) => sum + slots, 0);
    for (const { name: agent } of workers) {
      let found = 0;
      for (const summary of readyTasks(board, { agent, time })) if (consider(summary) && ++found >= wanted) break;
    }
    for (const goal of dueGoals(board, time)) consider(goal);
    for (const part of this.partsOfHandoffs(time)) if (!part.isGoal) consider(part);
    // A pull request may have a review that takes its work back, so nothing new is built on it before that is read.
    const isUnread = (lower: Task): boolean =>
      !!lower.submission?.pushed &&
      this.scope.has(board, summarize(lower)) &&
      run.pullRequests?.hasTended(lower.uid) === false;
    const isSettled = (lower: Task): boolean => this.isParked(lower) && !isUnread(lower);
    if (run.settings.stack) for (const task of stackableTasks(board, time, isSettled)) if (!task.isGoal) consider(task);
    const sorted = [...ready.values()].sort(
      ({ task: one }, { task: other }) =>
        one.definition.priority - other.definition.priority || one.position - other.position,
    );
    return [...held, ...sorted.map(({ candidate }) => candidate)];
  }

  /**
   * The queue leaves the parts of a handed-off task to whoever resumes it. Where that is this run, which cannot resume
   * the task before its parts have ended, it takes the parts first.
   */
  private partsOfHandoffs(time: string): TaskSummary[] {
    const { board, run } = this;
    const delays = new Delays(board, time);
    const isForUs = ({ handoff }: TaskSummary): boolean =>
      run.settings.workers.some(({ name }) => (handoff?.to ?? name) === name);
    const openPartsOf = ({ after, children, deferredUntil = '' }: TaskSummary): TaskSummary[] => {
      if (deferredUntil > time || !board.tasks(after).every(hasEnded)) return [];
      const parts = board.tasks(children).map(summarize);
      const open = parts.filter((part) => part.state === 'open' && (part.deferredUntil ?? '') <= time);
      return [...open, ...open.flatMap(openPartsOf)];
    };
    return [...board.queue('waiting')]
      .filter((task) => task.children.length > 0 && !isInQueue(task.stage) && isForUs(task))
      .filter((task) => (delays.on(task)?.why ?? 'handed-off') === 'handed-off' && this.isOffered(task))
      .flatMap(openPartsOf);
  }

  /** While another clone lands, a second batch would only be tested on a target that is about to move. */
  private submitted(rivals: Rivals, now: number): Submitted[] {
    const { board, run, scope } = this;
    return submittedTasks(board)
      .filter((task) => scope.has(board, summarize(task)) && !executionBar(run.context, board, task.uid))
      .filter((task) => !run.obstacles.of(task.uid) && run.dropped.before(board, task).length === 0)
      .map((task) => {
        // The lander sends back what stands on work that was taken back, and what has not seen a person's word.
        if (isOutdated(board, task)) return { task: task.uid, reviewers: [], mayLand: true };
        const isApproved = this.approvalsLacking(task) === 0;
        // A pull request is opened and followed whatever it still lacks.
        const isDue = task.submission?.pushed ? run.pullRequests?.isDue(board, task, now) : undefined;
        return {
          task: task.uid,
          reviewers: isApproved ? [] : this.reviewersOf(task),
          ...(!isApproved && { cap: this.capUse(task) }),
          mayLand: !rivals.areLanding && (isDue ?? (isApproved && unlandedBelow(board, task).length === 0)),
        };
      });
  }

  /** Whether a submission will stay where it is until a person or the host has acted, so that others may be stacked on it. */
  private isParked(task: Task): boolean {
    const { board, run } = this;
    if (executionBar(run.context, board, task.uid)) return false;
    if (this.approvalsLacking(task) > 0) return this.reviewersOf(task).length === 0;
    return (task.submission as Submission).pushed !== null || unlandedBelow(board, task).length > 0;
  }

  private mustWait(task: Task): boolean {
    const { board, run } = this;
    const mayStack = (): boolean =>
      run.settings.stack && !task.goal && stackFor(board, task, (lower) => this.isParked(lower)) !== undefined;
    return (
      (unfinishedBefore(board, task).length > 0 && !mayStack()) ||
      run.dropped.before(board, task).length > 0 ||
      executionBar(run.context, board, task.uid) !== undefined
    );
  }

  private candidate(task: Task, places: Workplace[], heldBy: string | null): Candidate {
    const { board, run, scope } = this;
    const { settings, limits, obstacles } = run;
    const history = board.effectiveHistory(task.uid);
    const past = pastAttemptsOf(history);
    const stuck =
      abandonedQuestion(abandonedBelow(board, task)) ??
      (hasUsedAttempts(past, settings.attempts)
        ? stuckQuestion(past, history)
        : limits.questionAbout(task.uid, workRound(board, task, settings)));
    const capUse = this.capUse(task);
    const isUnwanted = heldBy !== null && (!scope.has(board, summarize(task)) || this.mustWait(task));
    const conversation = places.find(({ mark }) => mark.task === task.uid && mark.conversation)?.mark.conversation;
    return {
      task: task.uid,
      heldBy,
      onlyFor: task.state === 'waiting' ? (task.handoff?.to ?? null) : null,
      lastAgent: conversation?.agent ?? null,
      notBefore: obstacles.pauses.get(task.uid) ?? 0,
      ...allotmentOf({ ...past, setback: lastSetback(past, history) }, capUse, stuck, settings),
      isPutAside: isUnwanted || capUse.askedOn !== undefined || this.obstacleTo(task) !== undefined,
    };
  }

  /** A move is for whoever it names, in the worktree that it made. A handoff that `--start` began has its agent. */
  private isOffered(task: TaskSummary): boolean {
    const { context } = this.run;
    const { repository } = context;
    const { handoff } = task;
    if (!this.scope.has(this.board, task)) return false;
    if (task.state !== 'waiting' || !handoff) return true;
    if (wasStarted(context, handoff.id)) return false;
    const isHere = (name: string): boolean =>
      worktreeId({ ...repository, gitDir: join(repository.commonDir, 'worktrees', name) }) === handoff.worktree;
    return handoff.origin !== 'move' || (handoff.to !== null && registeredWorktrees(repository).some(isHere));
  }

  private reviewersOf(task: Task): string[] {
    const { board, run } = this;
    if (!run.limits.mayReview(task.uid, reviewRound(task)) || this.capUse(task).leftUsd <= 0) return [];
    const { authors, gate } = task.submission as Submission;
    const signers = [...authors, ...verdictsOn(board, task).map(({ author }) => author)];
    return run.settings.reviewers.flatMap(({ name }) => {
      const reviewer = callerOf({ ...run.context, agent: name, session: null });
      const silences = unclearReviews(board, task).filter(({ author }) => isSameAuthor(author, reviewer));
      const mayReview =
        silences.length < MOST.noVerdicts &&
        (gate.reviewers?.includes(reviewer.key) ?? true) &&
        !signers.some((signer) => isSameAuthor(signer, reviewer));
      return mayReview ? name : [];
    });
  }
}
