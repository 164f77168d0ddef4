import type {
  RelayListReply,
  RelayState,
  RelayStatusReply,
  RelayView,
  SignedStage,
  StageView,
} from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { allRelays, hasStopped, keyOf, type Relay, stagesOf } from '../model/rules/relay/state.js';
import { parsePublicKey } from '../signing/keys.js';
import { pendingRun, stateOfRun } from './runs.js';
import { findRelay, type RelayRequest, type Seat, seatIn } from './seat.js';

export async function relayStatus(context: Context, request: RelayRequest = {}): Promise<RelayStatusReply> {
  const { board } = await readSnapshot(context);
  return { relay: toRelayView(context, board, findRelay(board, request.relay)) };
}

export async function listRelays(context: Context): Promise<RelayListReply> {
  const { board } = await readSnapshot(context);
  return { relays: allRelays(board).map((relay) => toRelayView(context, board, relay)) };
}

export function toRelayView(context: Context, board: Board, relay: Relay): RelayView {
  const { task_id: id, goal, participants, steps } = relay.definition;
  const seat = seatIn(context, relay);
  return {
    id,
    digest: relay.digest,
    goal,
    principal: seat?.principal ?? null,
    participants: participants.map((name) => ({
      name,
      fingerprint: parsePublicKey(keyOf(relay, name) as string).fingerprint,
    })),
    state: stateOf(relay, seat, context.now()),
    stages: stagesOf(board, relay).map(toStageView),
    remaining: steps.slice(relay.stages.length),
  };
}

export function toStageView({ stage, participant, invocation, source, disposition, text }: SignedStage): StageView {
  return { stage, participant, invocation, source, disposition, text };
}

function stateOf(relay: Relay, seat: Seat | undefined, now: Date): RelayState {
  const step = relay.definition.steps[relay.stages.length];
  if (hasStopped(relay)) return 'stopped';
  if (!step) return 'complete';
  if (step.principal !== seat?.principal) return 'waiting';
  const run = pendingRun(seat);
  return run ? stateOfRun(seat, run, now) : 'ready';
}
