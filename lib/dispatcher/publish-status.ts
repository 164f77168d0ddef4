// Keeps the file up to date from which `status` and the board read what this run is doing.
import { rmSync } from 'node:fs';
import { ignoring } from '../files.js';
import type { RunStatus } from '../generated/types.js';
import { runStatusPath, saveRunStatus } from '../reporting/run-status.js';
import type { RunState } from '../views/run-text.js';
import { oneLine } from '../views/text.js';
import type { Run } from './job.js';
import { NEVER } from './plan.js';

const REFRESH_MS = 1000;
const ACTIVITY_LENGTH = 200;

/** Returns the function that ends it. The file is written only when it would change, and a failure to write stops no work. */
export function publishStatus(run: Run, stateOf: () => RunState): () => void {
  const { repository } = run.context;
  const startedAt = timeOf(Date.now());
  let written = '';
  const refresh = (): void => {
    const status = statusOf(run, stateOf(), startedAt);
    const text = JSON.stringify(status);
    if (text !== written) ignoring([], () => saveRunStatus(repository, status));
    written = text;
  };
  refresh();
  const timer = setInterval(refresh, REFRESH_MS).unref();
  return () => {
    clearInterval(timer);
    ignoring([], () => rmSync(runStatusPath(repository), { force: true }));
  };
}

function statusOf({ settings }: Run, state: RunState, startedAt: string): RunStatus {
  return {
    pid: process.pid,
    startedAt,
    waits: settings.wait,
    capacity: [...settings.workers, ...settings.reviewers].reduce((sum, { slots }) => sum + slots, 0),
    slots: state.slots
      .toSorted((one, other) => one.slot - other.slot)
      .map((slot) => ({
        slot: slot.slot,
        task: slot.task,
        agent: slot.agent,
        attempt: slot.attempt,
        startedAt: timeOf(slot.startedAt),
        activity: oneLine(slot.activity, ACTIVITY_LENGTH),
        activeAt: timeOf(slot.activeAt),
      })),
    resting: state.resting.map(({ agent, until }) => ({ agent, until: until === NEVER ? null : timeOf(until) })),
    landing: state.landing && oneLine(state.landing, ACTIVITY_LENGTH),
    landed: state.landed,
    costUsd: state.costUsd,
    maxCostUsd: Number.isFinite(settings.maxCostUsd) ? settings.maxCostUsd : null,
  };
}

function timeOf(ms: number): string {
  return new Date(ms).toISOString();
}
