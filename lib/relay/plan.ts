// What `relay next` would do. `relay preview` shows the same plan that it carries out.
import { listMemory, readMemory } from '../agents/memory.js';
import { findRunner, runnerFor } from '../agents/runners/choose.js';
import { checkReadiness } from '../agents/runners/readiness.js';
import type { Runner } from '../agents/runners/runner.js';
import { HandoffError, refused } from '../errors.js';
import type { RelayPreviewReply, RelayStep, Restoration } from '../generated/types.js';
import { requireWorktree } from '../git/repository.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { hasStopped, nextStep, stagesOf } from '../model/rules/relay/state.js';
import { digestOf } from '../signing/canonical.js';
import { requireCheckpoint } from './checkpoint-files.js';
import { stagePrompt } from './prompt.js';
import { pendingRun, unfinishedRun } from './runs.js';
import { findSeat, type RelayRequest, type Seat } from './seat.js';
import { toRelayView } from './status.js';

export interface StagePlan {
  prompt: string;
  restores: Restoration | null;
}

/** The next stage, which must be the local principal's. */
export function ownStep({ relay, name, principal }: Seat): RelayStep {
  const step = nextStep(relay);
  if (step.principal === principal) return step;
  throw refused('not-your-turn', `stage '${step.id}' is for '${step.principal}', and this side is '${principal}'`, {
    data: { relay: name, stage: step.id },
    hint: `when it is done there, run 'git handoff relay import ${name} --input FILE'`,
  });
}

export function planStage({ repository }: Context, board: Board, seat: Seat, runner: Runner | undefined): StagePlan {
  const step = ownStep(seat);
  const checkpoint = requireCheckpoint(board, seat);
  // One program cannot continue another's session, but any can read the text.
  const session = runner && checkpoint?.session?.runner === runner.kind ? checkpoint.session.id : null;
  const owner = { repository, agent: seat.principal };
  const prompt = stagePrompt(seat, {
    step,
    earlier: stagesOf(board, seat.relay),
    memory: listMemory(owner).entries.map(({ name }) => ({ name, text: readMemory(owner, { name }).text })),
    checkpoint: checkpoint && !session ? checkpoint.text : null,
  });
  const through = session ? 'session' : 'prompt';
  return { prompt, restores: checkpoint && { checkpoint: digestOf(checkpoint), through, session } };
}

/** Makes no model request, and writes nothing. */
export async function previewStage(context: Context, request: RelayRequest = {}): Promise<RelayPreviewReply> {
  const { repository } = context;
  const { board } = await readSnapshot(context);
  const seat = findSeat(context, board, request.relay);
  const relay = toRelayView(context, board, seat.relay);
  const next = hasStopped(seat.relay) ? null : (relay.remaining[0] ?? null);
  const preview: RelayPreviewReply = { relay, next, plan: null, obstacle: null };
  try {
    const run = next && pendingRun(seat);
    if (run?.result) return preview;
    if (run) throw unfinishedRun(seat, run, context.now());
    const { prompt, restores } = planStage(context, board, seat, findRunner(repository, seat.principal));
    const { max_rounds: maxRequests, timeout } = seat.relay.definition;
    preview.plan = { prompt, restores, maxRequests, timeout, runner: null };

    const runner = runnerFor(repository, seat.principal);
    const { installed, login, obstacle } = checkReadiness(runner, requireWorktree(repository), repository.git.env);
    const { kind, command, args, relayTools: tools } = runner;
    const { bound } = await runner.loadDriver();
    preview.plan.runner = { kind, command: [...command, ...args], installed, login, tools, bound };
    if (obstacle) throw obstacle;
  } catch (error) {
    if (!(error instanceof HandoffError)) throw error;
    preview.obstacle = { code: error.code, message: error.message, hint: error.hint };
  }
  return preview;
}
