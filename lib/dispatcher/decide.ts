// What a run does next, from what it observes. It reads no clock, file or process, so a restart is only another look, a
// dry run is the same function over a pretended world, and a whole night can be simulated.
import { NEVER, type PlannedJob, plan, type Situation } from './plan.js';

/** How long an agent may go on after it has ended its claim, to write its last words. */
export const GRACE_MS = 30_000;
/** A deferral ends, and a person's claim expires, with no change to any ref. So no wait is longer than this. */
export const RECHECK_MS = 60_000;

export interface RunningJob {
  id: number;
  planned: PlannedJob;
  /** Someone else has ended the claim that it works under. */
  hasLostClaim: boolean;
  /** When its agent was first seen to have nothing left to do, or no money left. NEVER until then. */
  finishedAt: number;
  /** Its agent has been told to end. */
  isStopping: boolean;
}

/** What other clones' runs and landers hold. */
export interface Rivals {
  /** When the first of their claims expires. */
  expiresAt: number;
  /** One of them is landing, so this run's submissions wait for their turn. */
  areLanding: boolean;
  /** A task of this run may become ready once one of them has finished. */
  areAwaited: boolean;
}

export interface Observation extends Omit<Situation, 'running'> {
  jobs: RunningJob[];
  /** The agents have reported more than the cap on cost. */
  isOverBudget: boolean;
  rivals: Rivals;
  /** `stale`: it answers, but has not been asked since the last job ended. */
  remote: 'down' | 'stale' | 'current';
  /** When this clone's claims should be renewed. NEVER if it has none, or while they are being renewed. */
  renewAt: number;
  /** When the first task that was put aside may be tried again. */
  retryAt: number;
  /** When a pull request needs another look, and whether one is waiting for CI or for the host, which need no person. */
  host?: { wakeAt: number; isAwaited: boolean };
  /** The run goes on when nothing can move, for new tasks and answers. */
  waitsForMore: boolean;
}

/** A limit that keeps a run from starting more. */
export type Limit = 'no-agent' | 'max-cost' | 'max-tasks';

export interface Decision {
  start: PlannedJob[];
  /** The ids of the jobs whose agents must end. */
  stop: number[];
  renew: boolean;
  /** Ask the home remote for news at once. */
  poll: boolean;
  /** When to look again, if nothing that was observed changes first. */
  wakeAt: number;
  /** Nothing runs, and nothing can until this time, when a rest or a pause ends. */
  idleUntil: number | null;
  /** Why the run is over, if it is. */
  end: Limit | 'nothing-can-move' | null;
}

export function decide(seen: Observation): Decision {
  const { now, jobs, rivals, remote, renewAt } = seen;
  const live = jobs.filter(({ isStopping }) => !isStopping);
  const stop = live.filter((job) => seen.isOverBudget || job.hasLostClaim || now >= job.finishedAt + GRACE_MS);
  const graceEnds = live.map(({ finishedAt }) => finishedAt + GRACE_MS);
  const earliest = (...times: number[]): number => Math.min(now + RECHECK_MS, ...times.filter((time) => time > now));
  const waiting: Decision = {
    start: [],
    stop: stop.map(({ id }) => id),
    renew: false,
    poll: false,
    wakeAt: earliest(...graceEnds),
    idleUntil: null,
    end: null,
  };
  // Every job and renewal begins with a request to the home remote.
  if (remote === 'down') return waiting;

  const { start, wakeAt, isShortOfMoney } = plan({ ...seen, running: jobs.map(({ planned }) => planned) });
  const goingOn: Decision = {
    ...waiting,
    start,
    renew: renewAt <= now,
    wakeAt: earliest(...graceEnds, wakeAt, renewAt, seen.retryAt, seen.host?.wakeAt ?? NEVER, rivals.expiresAt),
  };
  if (jobs.length + start.length > 0) return goingOn;
  if (wakeAt < NEVER) return { ...goingOn, idleUntil: wakeAt };

  const limit = limitOf(seen, isShortOfMoney);
  const awaitsOtherLander = rivals.areLanding && seen.submitted.length > 0;
  if (awaitsOtherLander || seen.host?.isAwaited || (!limit && (seen.waitsForMore || rivals.areAwaited))) return goingOn;
  // An answer or an approval may have come since the last job ended.
  if (remote === 'stale') return { ...goingOn, poll: true };
  return { ...waiting, end: limit ?? 'nothing-can-move' };
}

function limitOf({ workers, freeUsd, started, maxTasks }: Observation, isShortOfMoney: boolean): Limit | null {
  if (workers.length > 0 && workers.every(({ restsUntil }) => restsUntil === NEVER)) return 'no-agent';
  if (isShortOfMoney || freeUsd <= 0) return 'max-cost';
  return started.size >= maxTasks ? 'max-tasks' : null;
}
