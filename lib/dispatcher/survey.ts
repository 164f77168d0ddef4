// Reads from the ledger and the worktrees what the planner needs to know.
import { join } from 'node:path';
import { wasStarted } from '../actions/worktrees/start.js';
import { registeredWorktrees } from '../git/worktrees.js';
import { Lander } from '../landing/lander.js';
import { RED_TARGET_LABEL } from '../landing/red-target.js';
import { callerOf, worktreeId } from '../ledger/context.js';
import { isDispatched, latestWorktree, pastAttemptsOf } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { unfinishedBefore } from '../model/graph.js';
import { summarize } from '../model/indexes.js';
import { readyTasks } from '../model/ready.js';
import { countedApprovals, isSameAuthor, submittedTasks } from '../model/stage.js';
import { type Claim, type Entry, hasEnded, type Submission, type Task, type TaskSummary } from '../model/state.js';
import { executionBar } from '../project/execute-from.js';
import { stuckQuestion } from '../views/run-prompts.js';
import type { HeldTask } from './held-task.js';
import type { Run } from './job.js';
import type { Candidate, Submitted } from './plan.js';
import type { Scope } from './scope.js';
import type { Workplace } from './workplace.js';

/** A task may lose this many races to the target for each attempt that it has. */
const CONFLICTS_PER_ATTEMPT = 3;
/** For each of these, the second time shows that a third would go no better. */
const MOST = { unchanged: 2, noVerdict: 2 };

/** The worktrees that no later attempt will go on in. */
export function spentPlaces(board: Board, places: Workplace[]): Workplace[] {
  return places.filter(({ id, mark, exists }) => {
    const task = board.task(mark.task);
    if (!task || hasEnded(task)) return true;
    if (task.claim?.holder.worktree === id) return false;
    return mark.state === 'empty' || !exists || id !== latestWorktree(board.effectiveHistory(task.uid));
  });
}

/** The claims of other clones' dispatchers and landers. Each ends soon, or expires. */
export function rivalsOf(run: Run, board: Board, scope: Scope, heldTasks: HeldTask[]): TaskSummary[] {
  const lander = new Lander(run.context);
  const time = run.context.now().toISOString();
  return [...board.queue('claimed')].filter((task) => {
    if (task.stage === 'landing') return !lander.mayTake(board.task(task.uid) as Task);
    const isOurs = heldTasks.some((heldTask) => heldTask.task.uid === task.uid);
    return !isOurs && (task.claim as Claim).expiresAt > time && isDispatched(board, task) && scope.has(board, task);
  });
}

export class Survey {
  private readonly run: Run;
  private readonly board: Board;
  private readonly scope: Scope;

  constructor(run: Run, board: Board, scope: Scope) {
    this.run = run;
    this.board = board;
    this.scope = scope;
  }

  /** What this clone holds, then as many ready tasks as could start. `mayStart` spares reading the others. */
  candidates(heldTasks: HeldTask[], places: Workplace[], mayStart: (uid: string) => boolean): Candidate[] {
    const { board, run } = this;
    const held = heldTasks.map(({ task }) => this.candidate(task, places, (task.claim as Claim).holder.agent));
    const time = run.context.now().toISOString();
    const wanted = run.settings.workers.reduce((sum, { slots }) => sum + slots, 0);
    const ready = new Map<string, { task: Task; candidate: Candidate }>();
    for (const { name: agent } of run.settings.workers) {
      let found = 0;
      for (const summary of readyTasks(board, { agent, time })) {
        const { uid } = summary;
        if (!mayStart(uid) || !this.isOffered(summary) || held.some(({ task }) => task === uid)) continue;
        const task = board.task(uid) as Task;
        if (unfinishedBefore(board, task).length > 0 || executionBar(run.context, board, uid)) continue;
        const { candidate } = ready.get(uid) ?? { candidate: this.candidate(task, places, null) };
        ready.set(uid, { task, candidate });
        if (!candidate.isPutAside && candidate.notBefore <= Date.now() && ++found >= wanted) break;
      }
    }
    const sorted = [...ready.values()].sort(
      ({ task: one }, { task: other }) =>
        one.definition.priority - other.definition.priority || one.position - other.position,
    );
    return [...held, ...sorted.map(({ candidate }) => candidate)];
  }

  /** While another clone lands, a second batch would only be tested on a target that is about to move. */
  submitted(rivals: TaskSummary[]): Submitted[] {
    const { board, run, scope } = this;
    const isOurTurn = !rivals.some(({ stage }) => stage === 'landing');
    return submittedTasks(board)
      .filter((task) => scope.has(board, summarize(task)) && !executionBar(run.context, board, task.uid))
      .filter(({ uid }) => !run.obstacles.of(uid))
      .map((task) => {
        const isApproved = !this.lacksApproval(task);
        return {
          task: task.uid,
          reviewers: isApproved ? [] : this.reviewersOf(task),
          mayLand: isApproved && isOurTurn,
        };
      });
  }

  /** A run with a reviewer lands nothing unreviewed, whatever the policy allows. */
  lacksApproval(task: Task): boolean {
    const submission = task.submission as Submission;
    const needed = Math.max(submission.gate.approvals, this.run.settings.reviewers.length > 0 ? 1 : 0);
    return countedApprovals(this.board, submission).length < needed;
  }

  /** Why no agent of this run can work on the task now. */
  obstacleTo({ uid, definition }: Task): string | undefined {
    const { obstacles } = this.run;
    const mendsTarget = definition.labels.includes(RED_TARGET_LABEL);
    return obstacles.of(uid) ?? (mendsTarget ? undefined : obstacles.brokenSetup?.detail);
  }

  private candidate(task: Task, places: Workplace[], heldBy: string | null): Candidate {
    const { board, run, scope } = this;
    const past = pastAttemptsOf(board.effectiveHistory(task.uid));
    const { attempts } = run.settings;
    const isStuck =
      past.charged >= attempts ||
      past.unchanged >= MOST.unchanged ||
      past.conflicts >= attempts * CONFLICTS_PER_ATTEMPT;
    const isUnwanted =
      heldBy !== null &&
      (!scope.has(board, summarize(task)) ||
        unfinishedBefore(board, task).length > 0 ||
        executionBar(run.context, board, task.uid) !== undefined);
    return {
      task: task.uid,
      heldBy,
      onlyFor: task.state === 'waiting' ? (task.handoff?.to ?? null) : null,
      lastAgent:
        places.find(({ mark }) => mark.task === task.uid && mark.conversation)?.mark.conversation?.agent ?? null,
      notBefore: run.obstacles.pauses.get(task.uid) ?? 0,
      stuck: isStuck ? stuckQuestion(past) : null,
      isPutAside: isUnwanted || this.obstacleTo(task) !== undefined,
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
    const { id, authors, approvals, gate } = task.submission as Submission;
    const { position } = board.entry(id) as Entry;
    const since = board.effectiveHistory(task.uid).filter((entry) => entry.position > position);
    const signers = [...authors, ...approvals.map((approval) => (board.entry(approval) as Entry).author)];
    return run.settings.reviewers.flatMap(({ name }) => {
      const reviewer = callerOf({ ...run.context, agent: name, session: null });
      const silences = since.filter(
        ({ author, annotations }) => annotations?.attempt?.outcome === 'no-verdict' && isSameAuthor(author, reviewer),
      );
      const mayReview =
        silences.length < MOST.noVerdict &&
        (gate.reviewers?.includes(reviewer.key) ?? true) &&
        !signers.some((signer) => isSameAuthor(signer, reviewer));
      return mayReview ? name : [];
    });
  }
}
