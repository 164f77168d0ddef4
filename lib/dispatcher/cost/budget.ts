// How a run keeps to `--max-cost`. Each start of an agent is granted a part of the money that is free, and the part is held
// until that agent ends. So the grants of the agents at work never add up to more than is left. It is all pure.
import type { UsageAnnotation } from '../../generated/types.js';
import { roundCost } from '../../model/cost.js';
import type { TaskCap } from '../../model/task-cost.js';

/** So many of an agent's latest starts say what its next will cost. */
const SAMPLES = 12;
/** A grant leaves room for a start that costs this many times what is expected, where the money allows. */
const HEADROOM = 2;
/** An agent whose starts have been free so far may yet cost something, and so must get a budget. */
const LEAST_USD = 0.01;

type Sample = Pick<UsageAnnotation, 'ending' | 'costUsd'>;

/**
 * What an agent's next start in a role is expected to cost: three in four of its latest, given oldest first, cost no more.
 * Zero for an agent that reports no cost, and null while nothing is known.
 */
export function expectedCost(starts: Sample[]): number | null {
  const telling = starts.filter(isTelling).slice(-SAMPLES);
  if (telling.length === 0) return null;
  const costs = telling.flatMap(({ costUsd }) => costUsd || []).sort((one, other) => one - other);
  const isPriced = telling.some(({ costUsd }) => costUsd !== null);
  return costs[Math.ceil(costs.length * 0.75) - 1] ?? (isPriced ? LEAST_USD : 0);
}

/** A start that was cut short from outside says nothing of what a whole one costs. */
function isTelling({ ending, costUsd }: Sample): boolean {
  return ending === 'finished' || (['failed', 'killed', 'out-of-budget'].includes(ending) && Boolean(costUsd));
}

interface Priced {
  slots: number;
  expectedUsd: number | null;
}

/** The part of a run's situation that concerns money. */
export interface Purse {
  /** The cap, less what has been spent and what the agents at work may still spend. */
  freeUsd: number;
  workers: Priced[];
  reviewers: Priced[];
  submitted: { task: string; reviewers: string[] }[];
}

interface Job {
  kind: string;
  task?: string;
  agent?: string;
  grantUsd?: number;
}

/**
 * What a start may have of its task's cap: an even share among the family's tasks that are `due`, or what it is expected to cost.
 * Zero while too much is held by the family's `jobs`, which may not use it all.
 */
export function shareOf(
  cap: TaskCap | undefined,
  { expectedUsd }: Priced,
  jobs: Job[],
  due: Pick<Job, 'task'>[],
): number {
  if (!cap) return Number.POSITIVE_INFINITY;
  const isKin = ({ task = '' }: Pick<Job, 'task'>): boolean => cap.family.includes(task);
  const heldUsd = jobs.filter(isKin).reduce((sum, { grantUsd = 0 }) => sum + grantUsd, 0);
  const freeUsd = cap.leftUsd - heldUsd;
  const neededUsd = expectedUsd ?? 0;
  if (heldUsd > 0 && freeUsd < neededUsd) return 0;
  return roundCost(Math.min(freeUsd, Math.max(neededUsd, freeUsd / Math.max(1, due.filter(isKin).length))));
}

/** The grants of one plan. In each method, `jobs` are those that run or are about to. */
export class Grants {
  private readonly purse: Purse;
  private freeUsd: number;

  constructor(purse: Purse) {
    this.purse = purse;
    this.freeUsd = purse.freeUsd;
  }

  covers(job: Job, agent: Priced, jobs: Job[]): boolean {
    return this.offer(job, agent, jobs) !== null;
  }

  /** Undefined if the start must not begin. It has no amount if there is no cap, or the agent reports no cost. */
  make(job: Job, agent: Priced, jobs: Job[], shareUsd: number): { grantUsd?: number } | undefined {
    const offer = this.offer(job, agent, jobs);
    if (offer === null || shareUsd <= 0) return undefined;
    const grantUsd = Math.min(offer, shareUsd);
    if (agent.expectedUsd === 0 || !Number.isFinite(grantUsd)) return {};
    this.freeUsd = roundCost(this.freeUsd - grantUsd);
    return { grantUsd };
  }

  private offer(job: Job, { expectedUsd }: Priced, jobs: Job[]): number | null {
    const { freeUsd, purse } = this;
    if (freeUsd === Number.POSITIVE_INFINITY) return freeUsd;
    if (freeUsd <= 0) return null;
    const { workers, reviewers } = purse;
    const withAgents = jobs.filter(({ agent }) => agent !== undefined);
    const reviewUsd = reviewers.some((each) => each.expectedUsd === null)
      ? dearestOf([...workers, ...reviewers])
      : dearestOf(reviewers);
    const unreserved = roundCost(freeUsd - reviewUsd * this.reviewsToCome(job, jobs));
    // Work is begun only if its review can be paid for too. The review of finished work goes before those still to come.
    const available = job.kind === 'review' ? freeUsd : unreserved;
    const needed = expectedUsd ?? dearestOf([...workers, ...reviewers]);
    // Only a start can tell what an agent costs. With nothing to go by, it gets all that is free, and so runs alone.
    if (expectedUsd === null && needed === 0) return available > 0 ? available : null;
    // A mere guess at a reviewer's cost must not leave paid work unreviewed, once nothing else can use the money.
    const isWorthTrying = job.kind === 'review' && expectedUsd === null && withAgents.length === 0;
    if (available < needed) return isWorthTrying ? available : null;
    const idleSlots = [...workers, ...reviewers].reduce((sum, { slots }) => sum + slots, 0) - withAgents.length;
    const wished = Math.max(unreserved / Math.max(1, idleSlots), HEADROOM * needed);
    return roundCost(Math.max(needed, Math.min(unreserved, wished)));
  }

  /** How many reviews the work under way will need, with that of this job if it is work. */
  private reviewsToCome(job: Job, jobs: Job[]): number {
    const all = [...jobs, job];
    const tasksOf = (kind: string): (string | undefined)[] =>
      all.filter((each) => each.kind === kind).map(({ task }) => task);
    const awaiting = this.purse.submitted.filter(({ reviewers }) => reviewers.length > 0).map(({ task }) => task);
    const toReview = new Set([...tasksOf('work'), ...awaiting]);
    for (const task of tasksOf('review')) toReview.delete(task);
    return toReview.size;
  }
}

function dearestOf(agents: Priced[]): number {
  return Math.max(0, ...agents.map(({ expectedUsd }) => expectedUsd ?? 0));
}
