// Every bound on starting again. A failed attempt is charged to its task in the ledger. What is charged to nobody, such
// as an outage, a lost session, a lost race or a failure after the agent has ended, is counted here, for one run.
import type { PastAttempts } from '../model/attempts.js';

export const MOST = {
  /** A task may lose this many races to the target for each attempt that it has. */
  conflictsPerAttempt: 3,
  /** Attempts in a row that changed nothing. */
  unchanged: 2,
  /** Reviews of one submission, by one reviewer, that ended with no verdict. */
  noVerdicts: 2,
  /** Starts of a worker on one task, or of reviewers on one submission, that were charged to nobody. */
  unchargedStarts: 5,
  /** Jobs in a row for one task that started no agent, and changed nothing that an obstacle could depend on. */
  fruitlessJobs: 8,
  /** Rests of one agent in a row. If it never names the end of its limit, they add up to about nine hours. */
  rests: 24,
};

export function hasUsedAttempts({ charged, unchanged, conflicts }: PastAttempts, attempts: number): boolean {
  return charged >= attempts || unchanged >= MOST.unchanged || conflicts >= attempts * MOST.conflictsPerAttempt;
}

/** What a count of starts is held against. */
export interface Round {
  /** Changes when the count should begin again: for work with a person's answer, and for a review with the submission. */
  id: string;
  /** How many starts the ledger has charged to the task, as failures or as conflicts. */
  charged: number;
}

/** Counts, by task, the starts in its present round that the ledger has not charged to it. */
export class StartCounts {
  private readonly byTask = new Map<string, { first: Round; starts: number }>();

  /** `round` is as it stood before this start. */
  add(task: string, round: Round): void {
    const count = this.byTask.get(task);
    if (count?.first.id === round.id) count.starts++;
    else this.byTask.set(task, { first: round, starts: 1 });
  }

  uncharged(task: string, round: Round): number {
    const count = this.byTask.get(task);
    if (count?.first.id !== round.id) return 0;
    return count.starts - Math.max(0, round.charged - count.first.charged);
  }

  forget(task: string): void {
    this.byTask.delete(task);
  }
}

export class StartLimits {
  readonly work = new StartCounts();
  readonly review = new StartCounts();
  /** Of the jobs that started no agent. */
  readonly fruitless = new StartCounts();
  /** By task, the message of the error that last ended a job. */
  readonly lastErrors = new Map<string, string>();

  /** The question for a person, once a worker may not be started on the task again. */
  questionAbout(task: string, round: Round): string | null {
    const starts = this.work.uncharged(task, round);
    if (starts < MOST.unchargedStarts) return null;
    const error = this.lastErrors.get(task);
    const cause = error ? ` The last error was: ${error}` : '';
    return `Stuck after ${starts} starts of an agent that led nowhere, and were no failed attempts. How should it go on?${cause}`;
  }

  mayReview(task: string, round: Round): boolean {
    return this.review.uncharged(task, round) < MOST.unchargedStarts;
  }
}
