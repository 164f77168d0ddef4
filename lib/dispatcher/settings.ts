// What a run is asked to do, checked and with its defaults filled in.
import { assertTimeout } from '../actions/evidence/capture.js';
import { assertTtl } from '../actions/task-write.js';
import { invalid } from '../errors.js';
import { assertWorkerName } from '../ledger/admission.js';
import { HOUR, MINUTE } from '../limits.js';

export interface RunRequest {
  /** Each is `NAME` or `NAME:SLOTS`. An earlier one is preferred. With neither agents nor reviewers, it takes this machine's own. */
  agents?: string[];
  reviewers?: string[];
  /** Each of these three narrows the queue. */
  tasks?: string[];
  labels?: string[];
  parent?: string;
  /** How many failed attempts a task gets before a person is asked. */
  attempts?: number;
  /** For one run of an agent, and for each command. */
  timeoutMs?: number;
  silenceMs?: number;
  /** How long a claim outlives a machine that vanishes. */
  ttlMs?: number;
  maxCostUsd?: number;
  /** A person is asked once a task has cost this much, over all runs. */
  maxTaskCostUsd?: number;
  /** The agent, as `NAME` or `NAME:SLOTS`, that gets each task's last attempt. */
  escalate?: string;
  maxTasks?: number;
  /** Go on until stopped, instead of ending when nothing can move. */
  wait?: boolean;
  /** Submit for pull requests. */
  push?: boolean;
  /** Share the end of each agent's log as a report. */
  shareLogs?: boolean;
  /** Start a task on its dependencies' submitted work, while that awaits a person or a pull request. */
  stack?: boolean;
  dryRun?: boolean;
  /** Confine nothing, whatever `handoff.sandbox` says. */
  noSandbox?: boolean;
}

export interface Seat {
  name: string;
  slots: number;
}

export interface Settings
  extends Required<Omit<RunRequest, 'agents' | 'reviewers' | 'parent' | 'escalate' | 'noSandbox'>> {
  workers: Seat[];
  reviewers: Seat[];
  parent: string | undefined;
  escalate: Seat | undefined;
}

const MOST_SLOTS = 64;

export function settingsOf(request: RunRequest): Settings {
  const { tasks = [], labels = [], parent, attempts = 3, wait = false, push = false, dryRun = false } = request;
  const { timeoutMs = HOUR, silenceMs = 20 * MINUTE, ttlMs = 5 * MINUTE } = request;
  const { maxCostUsd = Number.POSITIVE_INFINITY, maxTasks = Number.POSITIVE_INFINITY } = request;
  const { maxTaskCostUsd = Number.POSITIVE_INFINITY } = request;
  const [escalate] = seatsOf('escalate', request.escalate === undefined ? [] : [request.escalate]);
  const workers = seatsOf('agent', request.agents);
  const reviewers = seatsOf('reviewer', request.reviewers);
  if (escalate && workers.length === 0) throw invalid('usage', '--escalate needs an --agent for the earlier attempts');
  assertTimeout(timeoutMs);
  assertTtl(ttlMs);
  const limits = {
    attempts,
    silence: silenceMs,
    'max-cost': maxCostUsd,
    'max-task-cost': maxTaskCostUsd,
    'max-tasks': maxTasks,
  };
  for (const [field, value] of Object.entries(limits))
    if (!(value > 0)) throw invalid('invalid-field', `${field} must be more than zero`, { data: { field } });
  return {
    workers,
    reviewers,
    tasks,
    labels,
    parent,
    wait,
    push,
    shareLogs: request.shareLogs ?? false,
    stack: request.stack ?? false,
    dryRun,
    attempts,
    timeoutMs,
    silenceMs,
    ttlMs,
    maxCostUsd,
    maxTaskCostUsd,
    escalate,
    maxTasks,
  };
}

/** A name that is given twice gets the slots of both. */
function seatsOf(field: string, specs: string[] = []): Seat[] {
  const seats = new Map<string, number>();
  for (const spec of specs) {
    const [, name = '', count = '1'] = /^([^:]*)(?::(.*))?$/s.exec(spec) ?? [];
    assertWorkerName(field === 'reviewer' ? "the reviewer's name" : "the agent's name", name);
    const slots = (seats.get(name) ?? 0) + Number(count);
    if (!/^[1-9]\d*$/.test(count) || slots > MOST_SLOTS) {
      throw invalid('invalid-field', `--${field} must be NAME or NAME:N, with N from 1 to ${MOST_SLOTS}`, {
        data: { field },
      });
    }
    seats.set(name, slots);
  }
  return [...seats].map(([name, slots]) => ({ name, slots }));
}
