// How `reconcile` judges a relay's intents. Neither judge runs an agent, sends a stage or writes to the ledger.

import { findAgent } from '../agents/registry.js';
import { findRunner } from '../agents/runners/choose.js';
import type { Driver } from '../agents/runners/runner.js';
import { readOutput } from '../agents/runners/supervise.js';
import { overrunOf, startReading } from '../agents/runners/transcript.js';
import { HandoffError } from '../errors.js';
import type { Intent, SendEffect } from '../generated/types.js';
import { validate as isSendEffect } from '../generated/validators/stored/send-effect.js';
import { validate as isStageEffect } from '../generated/validators/stored/stage-effect.js';
import type { Context } from '../ledger/context.js';
import { settleIntent } from '../ledger/intents.js';
import type { Snapshot } from '../ledger/snapshot.js';
import type { Verdict } from '../ledger/sync/push-intents.js';
import { relayNamed, stagesOf } from '../model/rules/relay/state.js';
import { assertShape } from '../shapes.js';
import type { Judge } from '../upkeep/reconcile.js';
import { type StageEnding, toResult, wholeReplyIn } from './run-stage.js';
import { cancelRun, outputFolder, readRun, stateOfRun, updateRun } from './runs.js';
import { type Seat, seatIn } from './seat.js';

export const RELAY_JUDGES: Record<string, Judge> = { stage: settling(judgeStage), send: settling(judgeSend) };

type SeatJudge = (context: Context, seat: Seat, intent: Intent, snapshot: Snapshot) => Verdict | Promise<Verdict>;

function settling(judge: SeatJudge): Judge {
  return async (context, intent, snapshot) => {
    const relay = relayNamed(snapshot.board, String(intent.effect.relay));
    const seat = relay && seatIn(context, relay);
    if (!seat) return { outcome: 'unknown', detail: `this key has no part in a relay named '${intent.effect.relay}'` };
    const verdict = await judge(context, seat, intent, snapshot);
    if (verdict.outcome !== 'unknown') settleIntent(context.repository, intent, verdict.outcome);
    return verdict;
  };
}

async function judgeStage(context: Context, seat: Seat, { effect }: Intent): Promise<Verdict> {
  const { index, invocation } = assertShape(isStageEffect, effect, 'the intent');
  const run = readRun(seat, index);
  const neverStarted: Verdict = { outcome: 'did-not-happen', detail: 'the agent was never started' };
  if (run?.invocation !== invocation) return neverStarted;
  if (index < seat.relay.stages.length) return { outcome: 'happened', detail: 'the ledger has the stage' };
  if (stateOfRun(seat, run, context.now()) === 'running') return { outcome: 'unknown', detail: 'it is still running' };
  if (!run.result) {
    // The file is made before the agent starts.
    const output = readOutput(outputFolder(seat, invocation), 'stdout');
    if (output === undefined) {
      cancelRun(seat, run);
      return neverStarted;
    }
    // Where the receipt does not name the program, the settings do.
    const load = findAgent(run.runner)?.runner ?? findRunner(context.repository, seat.principal)?.loadDriver;
    const ending = endingIn(output, await load?.(), seat.relay.definition.max_rounds);
    const stop = `git handoff relay reply ${seat.name} --disposition unknown --text-file FILE`;
    if (!ending)
      return { outcome: 'unknown', detail: `its output has no final reply; to tell the peer, run '${stop}'` };
    updateRun(seat, { ...run, result: toResult(ending) });
  }
  const record = `git handoff relay next ${seat.name} --yes`;
  return { outcome: 'happened', detail: `the agent finished; '${record}' records its result, and runs nothing` };
}

/** How the agent said that its turn ended. */
function endingIn(output: string, driver: Driver | undefined, maxRequests: number): StageEnding | undefined {
  if (!driver?.reader) return wholeReplyIn(output);
  const { transcript, stdout } = startReading(driver);
  stdout(`${output}\n`);
  const { end, message, session, requests } = transcript;
  const error = overrunOf(driver, transcript, maxRequests) ?? (end === 'finished' ? undefined : end?.error);
  if (error !== undefined) return { session, requests, outcome: 'failed', text: error };
  return end ? { session, requests, outcome: 'finished', text: message } : undefined;
}

async function judgeSend(_context: Context, seat: Seat, { effect }: Intent, { board }: Snapshot): Promise<Verdict> {
  const send: SendEffect = assertShape(isSendEffect, effect, 'the intent');
  const later = stagesOf(board, seat.relay).slice(send.stages);
  if (later.some(({ participant }) => participant !== seat.principal))
    return { outcome: 'happened', detail: 'the peer has signed a later stage' };
  const again = 'sending again is safe, as a replay writes nothing';
  if (send.tokenFile === null) return { outcome: 'unknown', detail: `no token file was given to ask with; ${again}` };
  try {
    const { stagesAtPeer } = await import('./a2a/send.js');
    return (await stagesAtPeer(seat.name, send.url, send.tokenFile)) >= send.stages
      ? { outcome: 'happened', detail: 'the peer has every stage that was sent' }
      : { outcome: 'did-not-happen', detail: `the peer lacks a stage that was sent; ${again}` };
  } catch (error) {
    if (error instanceof HandoffError) return { outcome: 'unknown', detail: `${error.message}; ${again}` };
    throw error;
  }
}
