// The two ways to answer the local principal's stage: an agent's run, or a person's reply.
import { requireText } from '../actions/task-write.js';
import { HandoffError, invalid, refused } from '../errors.js';
import { ignoring, readFileIfPresent } from '../files.js';
import type { Checkpoint, Disposition, RelayStageReply, StageResult, StageRun } from '../generated/types.js';
import { admit, type WriteOptions } from '../ledger/admission.js';
import type { Step } from '../ledger/compose.js';
import { type Context, requireKey } from '../ledger/context.js';
import { dropIntent, listIntents } from '../ledger/intents.js';
import { type DecisionInput, transact, type Written } from '../ledger/transaction.js';
import { assertBytesWithin, LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { type StageContent, signStage } from '../model/rules/relay/state.js';
import type { EntryOf } from '../model/state.js';
import { oneLine } from '../views/text.js';
import { portableText } from '../workspace/portable.js';
import {
  dropCheckpoints,
  lastAccepted,
  readCheckpoint,
  requireCheckpoint,
  saveCheckpoint,
} from './checkpoint-files.js';
import { doubtIn } from './closing-line.js';
import { stageStatement } from './exchange.js';
import { ownStep } from './plan.js';
import { type FinishedRun, newInvocation, notesPath, type RunHooks, runStage } from './run-stage.js';
import { discardOutput, pendingRun, readRun, stateOfRun, unfinishedRun } from './runs.js';
import { findSeat, type RelayRequest, type Seat } from './seat.js';
import { toRelayView, toStageView } from './status.js';

export interface RelayReplyRequest extends RelayRequest, WriteOptions {
  text: string;
  /** Defaults to `complete`, unless the text itself names another. */
  disposition?: Disposition;
}

/** Runs the next stage, or records the result of a run that has already finished. It never runs a stage twice. */
export async function nextStage(
  context: Context,
  request: RelayRequest & WriteOptions = {},
  hooks: RunHooks = {},
): Promise<RelayStageReply> {
  const written = await transact<FinishedRun>(context, {
    verb: 'relay next',
    request,
    prepare: async (input) => {
      const seat = findSeat(context, input.board, request.relay);
      ownStep(seat);
      const run = pendingRun(seat) ?? (await runStage(context, input, seat, hooks));
      if (!run.result) throw unfinishedRun(seat, run, context.now());
      await admitKept(context, seat, request, run.result);
      return { ...run, result: run.result };
    },
    decide: (input, run) => {
      const seat = findSeat(context, input.board, request.relay);
      if (seat.relay.definition.steps[seat.relay.stages.length]?.id !== run.stage)
        throw refused('stage-taken', `stage '${run.stage}' was recorded by another process meanwhile`);
      const { disposition, text } = run.result;
      return record(context, input, seat, { invocation: run.invocation, source: 'agent', disposition, text }, run);
    },
  });
  return conclude(context, written);
}

/** A person's reply. It may stand in for a finished run's text, but a killed run can only be declared unknown. */
export async function replyToStage(context: Context, request: RelayReplyRequest): Promise<RelayStageReply> {
  const { disposition = 'complete' } = request;
  const text = requireText('the reply', request.text).trimEnd();
  if (!request.disposition) assertUndoubted(doubtIn(text));
  const written = await transact(context, {
    verb: 'relay reply',
    request,
    decide: (input) => {
      const seat = findSeat(context, input.board, request.relay);
      ownStep(seat);
      const run = pendingRun(seat);
      if (run) assertMayStandIn(context, seat, run, disposition);
      else if (disposition === 'complete') requireCheckpoint(input.board, seat);
      const invocation = run?.invocation ?? newInvocation();
      return record(context, input, seat, { invocation, source: 'person', disposition, text }, run);
    },
  });
  return conclude(context, written);
}

function assertMayStandIn(context: Context, seat: Seat, run: StageRun, disposition: Disposition): void {
  const ended = run.result?.disposition;
  if (!ended && !(disposition === 'unknown' && stateOfRun(seat, run, context.now()) === 'unknown'))
    throw unfinishedRun(seat, run, context.now());
  if (!ended || ended === 'complete' || ended === disposition) return;
  throw refused('relay-stopped', `the run of stage '${run.stage}' ended with '${ended}', which no reply can change`, {
    hint: `run 'git handoff relay next ${seat.name} --yes' to record it`,
  });
}

function assertUndoubted(doubt: string | undefined): void {
  if (doubt === undefined) return;
  throw invalid('unclear-disposition', `the reply says '${oneLine(doubt, 60)}', so the stage may not be complete`, {
    hint: "give 'relay reply' a --disposition: complete, question, decline or failure",
  });
}

/** Checks that the ledger may take an agent's reply. A refusal tells the user that the run's receipt still holds it. */
async function admitKept(
  context: Context,
  { name }: Seat,
  options: WriteOptions,
  { text, doubt }: StageResult,
): Promise<void> {
  const request = { ...options, text };
  try {
    assertUndoubted(doubt);
    assertBytesWithin('the reply', text, LIMITS.text);
    await admit(context, request);
  } catch (error) {
    if (!(error instanceof HandoffError)) throw error;
    const kept = `the reply is kept, and the agent will not run again: read it with 'git handoff relay checkpoint ${name}'
to share an edited one, run 'git handoff relay reply ${name} --text-file FILE'`;
    const hint = error.hint ? `${kept}\n${error.hint}` : kept;
    throw new HandoffError(error.kind, error.code, error.message, { data: error.data, hint, cause: error });
  }
}

/** Makes the statement that records a stage. Its checkpoint is saved first, so an accepted stage always has one. */
function record(context: Context, { board }: DecisionInput, seat: Seat, given: StageContent, run?: StageRun): Step[] {
  // Once the text is signed, nothing can take this machine's paths out of it.
  const content = { ...given, text: portableText(context.repository, context.home, given.text) };
  const checkpoint = content.disposition === 'complete' ? checkpointAfter(board, seat, content, run) : undefined;
  if (checkpoint) saveCheckpoint(seat, content.invocation, checkpoint);
  return [stageStatement(seat, signStage(seat.relay, content, requireKey(context)))];
}

/** The checkpoint that follows a stage. Undefined if the user forgot the previous one while the agent ran. */
function checkpointAfter(
  board: Board,
  seat: Seat,
  { invocation, text }: StageContent,
  run: StageRun | undefined,
): Omit<Checkpoint, 'format'> | undefined {
  const { id, instruction } = ownStep(seat);
  const last = lastAccepted(board, seat);
  const before = last && readCheckpoint(seat, last.invocation);
  if (last && !before) return undefined;
  const notes = readFileIfPresent(notesPath(seat, invocation))?.toString().trim();
  const parts = [before?.text, `Stage ${id}: ${instruction}`, `Reply:\n${text}`, notes && `Notes:\n${notes}`];
  const own = run?.result?.session ? { runner: run.runner, id: run.result.session } : null;
  // A person's reply reaches the agent among the earlier replies, so the agent's session can go on.
  return { stage: id, text: parts.filter(Boolean).join('\n\n'), session: run ? own : (before?.session ?? null) };
}

function conclude(context: Context, { board, entries, receipt }: Written): RelayStageReply {
  const { relay: name, reply } = (entries[0] as EntryOf<'stage'>).body;
  const seat = findSeat(context, board, name);
  for (const intent of listIntents(context.repository, 'open'))
    if (intent.effect.invocation === reply.invocation) dropIntent(context.repository, intent);
  // The output of a stage that stopped the relay is kept, since nothing else says what went wrong.
  if (reply.disposition === 'complete' && !receipt.replayed) {
    ignoring([], () => {
      dropCheckpoints(seat, reply.invocation);
      discardOutput(seat, reply.invocation);
    });
  }
  const index = seat.relay.definition.steps.findIndex(({ id }) => id === reply.stage);
  const relay = toRelayView(context, board, seat.relay);
  return { relay, stage: toStageView(reply), run: readRun(seat, index) ?? null, receipt };
}
