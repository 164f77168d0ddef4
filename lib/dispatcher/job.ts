// What the jobs of a run share, and what each shows of itself while it runs.

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HandoffError } from '../errors.js';
import type { Environment } from '../git/git.js';
import type { Context } from '../ledger/context.js';
import type { DroppedTasks } from './dropped-tasks.js';
import { failureKindOf } from './failure.js';
import type { HeldTask } from './held-task.js';
import type { Obstacles } from './obstacles.js';
import type { PlannedJob } from './plan.js';
import type { ClaimRenewer } from './remote/claim-renewer.js';
import type { PullRequestWatcher } from './remote/pull-request-watcher.js';
import type { PushPace } from './remote/push-pace.js';
import type { Roster } from './roster.js';
import type { Settings } from './settings.js';
import type { StartLimits } from './start-limits.js';
import type { Steering } from './steering.js';

export interface Run {
  context: Context;
  settings: Settings;
  roster: Roster;
  renewer: ClaimRenewer;
  pace: PushPace;
  obstacles: Obstacles;
  limits: StartLimits;
  dropped: DroppedTasks;
  /** Absent where the host's API cannot be used. */
  pullRequests?: PullRequestWatcher;
  /** For every agent. */
  env: Environment;
  /** The folder of the agents' logs. */
  logs: string;
  /** Aborted when the run stops. */
  signal: AbortSignal;
  tell(task: string | null, text: string): void;
}

export interface Job {
  id: number;
  planned: PlannedJob;
  /** The name of its task, or of its first. */
  name: string;
  /** Null for a job that starts no agent. */
  slot: number | null;
  attempt: number | null;
  startedAt: number;
  activity: string;
  activeAt: number;
  /** What its agent has reported, until the roster has it. */
  costUsd: number;
  /** Ends its agent. */
  stop: AbortController;
  /** Ends all of it, as the end of the run would. */
  cancel?: () => void;
  /** Set while a worker is at work. */
  steering?: Steering;
  /** The claim that it works under, once it has one. */
  heldTask?: HeldTask;
  hasStartedAgent?: boolean;
  hasEndedAgent?: boolean;
  /** When its agent, which still works, first reported more than it was granted. */
  overspentAt?: number;
  /** When its agent was first seen to have ended that claim itself. */
  finishedAt?: number;
}

/** The folder of one task's logs. */
export function logsOf({ logs }: Pick<Run, 'logs'>, task: string): string {
  return join(logs, task.replaceAll('.', '-'));
}

/** Sets what the live table says that the job is doing. */
export function show(job: Job, activity: string): void {
  job.activity = activity;
  job.activeAt = Date.now();
}

/** Whether only the way to the home remote failed. */
export function isOutage(error: unknown): boolean {
  return error instanceof HandoffError && failureKindOf(error.code) === 'outage';
}

/** How long a run goes on without its home remote. By then, its claims have expired. */
export function longestOutageMs({ wait, ttlMs }: Settings): number {
  return wait ? Number.POSITIVE_INFINITY : 2 * ttlMs;
}

/** Repeats a write through an outage, so that finished work needs no further run of its agent. */
export async function retryThroughOutage<Result>(
  { settings, signal }: Run,
  write: () => Promise<Result>,
): Promise<Result> {
  const deadline = Date.now() + longestOutageMs(settings);
  for (let pauseMs = 500; ; pauseMs = Math.min(2 * pauseMs, 30_000)) {
    try {
      return await write();
    } catch (error) {
      if (!isOutage(error) || signal.aborted || Date.now() > deadline) throw error;
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }
}
