// A run in a pretended world, where every job succeeds and all take equally long. It uses the real run's survey and
// decision, on a copy of the board that is never stored.
import type { Board } from '../model/board.js';
import { saveTask } from '../model/indexes.js';
import { MERGE_QUEUE } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { decide, type RunningJob } from './decide.js';
import { heldTasksOf } from './held-task.js';
import { NEVER, type PlannedJob, type Submitted } from './plan.js';
import type { Scope } from './scope.js';
import { Survey, type Surveyed } from './survey.js';
import { Workplace } from './workplace.js';

export interface PretendedStart {
  task: Task;
  /** The merge queue, for a task that was submitted before the run. */
  agent: string;
}

/** A submission that the run has made or taken up, which the copy of the board knows nothing of. */
interface PretendedSubmission {
  lacksApprovals: number;
  reviewers: string[];
  /** Only a merge at the host would land it. */
  isPullRequest: boolean;
}

/** The tasks that the run would take up, in that order. `approvals` is how many the policy asks for. */
export function pretendRun(run: Surveyed, real: Board, scope: Scope, approvals: number): PretendedStart[] {
  const { context, settings } = run;
  const board = real.draft();
  const survey = new Survey(run, board, scope);
  const places = Workplace.all(context);
  const reviewers = settings.reviewers.map(({ name }) => name);
  const starts: PretendedStart[] = [];
  const started = new Set<string>();
  const submissions = new Map<string, PretendedSubmission>();
  // `blocked` keeps a task out of the survey, and its dependents waiting.
  const setState = (uid: string, state: 'blocked' | 'done'): void =>
    saveTask(board, { ...board.requireTask(uid), state, claim: null, submission: null });

  const finish = (job: PlannedJob, seen: Submitted[]): void => {
    if (job.kind === 'land') {
      for (const task of board.tasks(job.tasks)) {
        const own = submissions.get(task.uid);
        const isPullRequest = own?.isPullRequest ?? Boolean(task.submission?.pushed);
        if (!started.has(task.uid) && !isPullRequest) starts.push({ task, agent: MERGE_QUEUE });
        submissions.delete(task.uid);
        setState(task.uid, isPullRequest ? 'blocked' : 'done');
      }
      return;
    }
    const task = board.requireTask(job.task);
    if (job.kind === 'hand-back') {
      saveTask(board, { ...task, state: 'open', claim: null });
      return;
    }
    if (job.kind === 'work') {
      starts.push({ task, agent: job.agent });
      started.add(task.uid);
      submissions.set(task.uid, {
        lacksApprovals: Math.max(approvals, Math.min(1, reviewers.length)),
        reviewers: reviewers.filter((name) => name !== job.agent),
        isPullRequest: settings.push,
      });
    }
    if (job.kind === 'review') {
      const before = submissions.get(task.uid) ?? {
        lacksApprovals: survey.approvalsLacking(task),
        reviewers: seen.find((each) => each.task === task.uid)?.reviewers ?? [],
        isPullRequest: Boolean(task.submission?.pushed),
      };
      submissions.set(task.uid, {
        ...before,
        lacksApprovals: before.lacksApprovals - 1,
        reviewers: before.reviewers.filter((name) => name !== job.agent),
      });
    }
    setState(task.uid, 'blocked');
  };

  for (;;) {
    const jobs: RunningJob[] = [];
    const seen = survey.observe({ now: Date.now(), places, jobs, started });
    const submitted = [
      ...seen.submitted,
      ...Array.from(submissions, ([task, { lacksApprovals, reviewers: allowed }]) => ({
        task,
        reviewers: lacksApprovals > 0 ? allowed : [],
        mayLand: lacksApprovals <= 0 && !seen.rivals.areLanding,
      })),
    ];
    const { start, end } = decide({
      ...seen,
      submitted,
      spent: [],
      renewAt: NEVER,
      remote: 'current',
      isOverBudget: false,
      waitsForMore: false,
    });
    if (end) return starts;
    for (const job of start) finish(job, submitted);
    if (start.length > 0) continue;
    // The run waits for other machines, whose jobs succeed too.
    const rivals = survey.rivalTasks(heldTasksOf(board, places));
    if (rivals.length === 0) return starts;
    for (const { uid } of rivals) setState(uid, 'done');
  }
}
