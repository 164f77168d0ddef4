// The private receipt of each run of an agent. A stage has one place for it, so a stage can be run only once.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type HandoffError, refused, unavailable } from '../errors.js';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { RelayState, StageRun } from '../generated/types.js';
import { validate } from '../generated/validators/stored/relay-run.js';
import { isRunning } from '../launcher/process-tree.js';
import { MINUTE } from '../limits.js';
import { shellLine } from '../model/command-line.js';
import { assertShape, parseJson } from '../shapes.js';
import type { Seat } from './seat.js';

export function readRun(seat: Seat, index: number): StageRun | undefined {
  const path = runPath(seat, index);
  const text = readFileIfPresent(path)?.toString();
  return text === undefined ? undefined : assertShape(validate, parseJson(text, path), path);
}

/** The run of the stage that the ledger has no reply to yet. */
export function pendingRun(seat: Seat): StageRun | undefined {
  return readRun(seat, seat.relay.stages.length);
}

/** Takes the next stage for `run`. Of several processes that try at once, one gets true. */
export function reserveRun(seat: Seat, run: StageRun): boolean {
  savePrivateFile(runPath(seat, seat.relay.stages.length), JSON.stringify(run), { keepExisting: true });
  return pendingRun(seat)?.invocation === run.invocation;
}

export function updateRun(seat: Seat, run: StageRun): void {
  savePrivateFile(runPath(seat, seat.relay.stages.length), JSON.stringify(run));
}

/** Frees the stage to be run again. Call it only for a run that is known to have made no model request. */
export function cancelRun(seat: Seat, run: StageRun): void {
  discardOutput(seat, run.invocation);
  rmSync(runPath(seat, seat.relay.stages.length), { force: true });
}

/** Holds a run's prompt, output and notes until its stage is recorded. */
export function outputFolder({ folder }: Seat, invocation: string): string {
  return join(folder, 'output', invocation);
}

export function discardOutput(seat: Seat, invocation: string): void {
  rmSync(outputFolder(seat, invocation), { recursive: true, force: true });
}

export function stateOfRun({ relay }: Seat, run: StageRun, now: Date): RelayState {
  if (run.result) return 'unrecorded';
  // Once the stage's time limit has passed, a process with that id must be another program.
  const inTime = now.getTime() < Date.parse(run.startedAt) + relay.definition.timeout * 1000 + MINUTE;
  return inTime && isRunning(run.pid) ? 'running' : 'unknown';
}

/** Why nothing else may answer the stage of a run that has no result. */
export function unfinishedRun(seat: Seat, run: StageRun, now: Date): HandoffError {
  const data = { relay: seat.name, stage: run.stage, operation: run.operation };
  if (stateOfRun(seat, run, now) !== 'unknown') {
    return refused('stage-running', `another process has taken stage '${run.stage}'`, {
      data,
      hint: `run 'git handoff relay status ${seat.name}'`,
    });
  }
  return unavailable('outcome-unknown', `the run of stage '${run.stage}' was killed, and nothing may replace it`, {
    data,
    hint: `run: git handoff reconcile ${shellLine([run.operation])}`,
  });
}

function runPath({ folder }: Seat, index: number): string {
  return join(folder, 'runs', `${index + 1}.json`);
}
