import { requireText } from '../actions/task-write.js';
import { refused } from '../errors.js';
import type { RelayCheckpointReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { LIMITS } from '../limits.js';
import { stagesOf } from '../model/rules/relay/state.js';
import { digestOf } from '../signing/canonical.js';
import { dropCheckpoints, lastAccepted, readCheckpoint, saveCheckpoint } from './checkpoint-files.js';
import { discardOutput, readRun } from './runs.js';
import { findSeat, type RelayRequest } from './seat.js';

export interface CheckpointRequest extends RelayRequest {
  /** Replaces the checkpoint. The next stage continues from this alone, and not from the agent's own session. */
  text?: string;
  forget?: boolean;
}

/** Reads, corrects or forgets the local principal's checkpoint. The ledger is only read. */
export async function relayCheckpoint(
  context: Context,
  request: CheckpointRequest = {},
): Promise<RelayCheckpointReply> {
  const { board } = await readSnapshot(context);
  const seat = findSeat(context, board, request.relay);
  const last = lastAccepted(board, seat);
  if (request.text !== undefined) {
    const text = requireText('the checkpoint', request.text, LIMITS.checkpoint);
    if (!last) throw refused('no-checkpoint', `'${seat.principal}' has finished no stage, so there is none to correct`);
    saveCheckpoint(seat, last.invocation, { stage: last.stage, text, session: null });
  } else if (request.forget) {
    dropCheckpoints(seat);
    for (const { invocation } of stagesOf(board, seat.relay)) discardOutput(seat, invocation);
  }
  const kept = last && readCheckpoint(seat, last.invocation);
  return {
    relay: seat.name,
    checkpoint: kept
      ? { id: digestOf(kept), stage: kept.stage, text: kept.text, session: kept.session?.id ?? null }
      : null,
    runs: seat.relay.definition.steps.flatMap((_step, index) => readRun(seat, index) ?? []),
  };
}
