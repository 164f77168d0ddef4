// The files that hold a relay's checkpoints. Each is named by the invocation of its stage, so the checkpoint of a stage
// that the ledger never accepted is never restored.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { objectIn } from '../agents/runners/runner.js';
import { type HandoffError, refused } from '../errors.js';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../files.js';
import type { Checkpoint, SignedStage } from '../generated/types.js';
import { validate } from '../generated/validators/stored/relay-checkpoint.js';
import type { Board } from '../model/board.js';
import { stagesOf } from '../model/rules/relay/state.js';
import type { Seat } from './seat.js';

/** The principal's latest accepted stage, if it has one. */
export function lastAccepted(board: Board, { relay, principal }: Seat): SignedStage | undefined {
  return stagesOf(board, relay).findLast((each) => each.participant === principal && each.disposition === 'complete');
}

/** A damaged checkpoint counts as missing. */
export function readCheckpoint(seat: Seat, invocation: string): Checkpoint | undefined {
  const checkpoint = objectIn(readFileIfPresent(join(folderOf(seat), `${invocation}.json`))?.toString() ?? '');
  return validate(checkpoint) ? checkpoint : undefined;
}

/** The checkpoint to continue from, or null before the principal's first stage. Throws if a later stage has none. */
export function requireCheckpoint(board: Board, seat: Seat): Checkpoint | null {
  const last = lastAccepted(board, seat);
  const checkpoint = last ? readCheckpoint(seat, last.invocation) : null;
  if (checkpoint === undefined) throw missingCheckpoint(seat, `the checkpoint of stage '${last?.stage}' is missing`);
  return checkpoint;
}

export function missingCheckpoint({ name, principal }: Seat, problem: string): HandoffError {
  return refused('checkpoint-missing', `'${principal}' cannot continue: ${problem}`, {
    data: { relay: name },
    hint: `say what it is to continue from: git handoff relay checkpoint ${name} --text-file FILE`,
  });
}

export function saveCheckpoint(seat: Seat, invocation: string, checkpoint: Omit<Checkpoint, 'format'>): void {
  savePrivateFile(join(folderOf(seat), `${invocation}.json`), JSON.stringify({ format: 1, ...checkpoint }));
}

/**
 * Deletes checkpoints. The newest contains the earlier ones, which could only keep text that was corrected or
 * forgotten.
 */
export function dropCheckpoints(seat: Seat, except?: string): void {
  for (const name of ifPresent(() => readdirSync(folderOf(seat))) ?? [])
    if (name !== `${except}.json`) rmSync(join(folderOf(seat), name), { force: true });
}

function folderOf({ folder }: Seat): string {
  return join(folder, 'checkpoints');
}
