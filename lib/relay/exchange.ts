// Export and import: everything that passes between the two sides, by file or over A2A.
import type { ErrorCode } from '../error-codes.js';
import { type HandoffError, refused } from '../errors.js';
import type { RelayExport, RelayImportReply, RelayView, SignedStage, StageStatement } from '../generated/types.js';
import { validate } from '../generated/validators/input/relay-export.js';
import { admit, type WriteOptions } from '../ledger/admission.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { extend, nextStep, type Relay, stagesOf } from '../model/rules/relay/state.js';
import { assertShape } from '../shapes.js';
import { digestOf } from '../signing/canonical.js';
import { findRelay, findSeat, type RelayRequest, type Seat } from './seat.js';
import { toRelayView } from './status.js';
import { writeOnce } from './write-once.js';

export interface RelayImportRequest extends RelayRequest, WriteOptions {
  /** The peer's export, parsed. */
  document: unknown;
}

export async function exportRelay(
  context: Context,
  request: RelayRequest = {},
): Promise<{ relay: RelayView; document: RelayExport }> {
  const { board } = await readSnapshot(context);
  const relay = findRelay(board, request.relay);
  return { relay: toRelayView(context, board, relay), document: toExport(board, relay) };
}

/** An export is made from the ledger alone, so nothing private can get into it. */
export function toExport(board: Board, relay: Relay): RelayExport {
  const { definition, digest, keys } = relay;
  return { format: 1, definition, digest, keys, stages: stagesOf(board, relay) };
}

/** Records the peer's new stages, all or none, and starts nothing. */
export async function importRelay(context: Context, request: RelayImportRequest): Promise<RelayImportReply> {
  const { document: given, ...options } = request;
  const document = checkExport(given);
  const byDigest = { ...options, sha256: digestOf(document) };
  const { board, entries, receipt } = await writeOnce(context, 'relay import', byDigest, async (scene) => {
    const seat = findSeat(context, scene.board, request.relay);
    const fresh = freshStages(seat, document);
    if (fresh.length === 0) return recorderOf(seat, document.stages.length);
    // Only what is new is checked for secrets: the rest is in the ledger already.
    const admitted = { ...options, stages: document.stages.map((each) => fresh.includes(each) && { text: each.text }) };
    await admit(context, admitted);
    return fresh.map((reply) => stageStatement(seat, reply));
  });
  const relay = toRelayView(context, board, findRelay(board, request.relay));
  return { relay, imported: receipt.replayed ? 0 : entries.length, receipt };
}

export function stageStatement({ name }: Seat, reply: SignedStage): StageStatement {
  return { type: 'stage', subject: null, preconditions: {}, body: { relay: name, reply } };
}

function checkExport(value: unknown): RelayExport {
  const document = assertShape(validate, value, 'the export');
  assertItemsWithin('stages', document.stages.length);
  for (const [index, { text }] of document.stages.entries())
    assertBytesWithin(`stages.${index}.text`, text, LIMITS.text);
  return document;
}

/** The export's stages that this ledger lacks. They are checked against the terms pinned here, not the export's own. */
function freshStages({ relay, name, principal }: Seat, document: RelayExport): SignedStage[] {
  const fault = (code: ErrorCode, problem: string, hint?: string): HandoffError =>
    refused(code, `cannot import into '${name}': ${problem}`, { data: { relay: name }, hint });
  if (document.definition.task_id !== name)
    throw fault('definition-changed', `the export is of relay '${document.definition.task_id}'`);
  if (digestOf(document.definition) !== relay.digest || document.digest !== relay.digest) {
    const hint = `compare the digest that 'git handoff relay status ${name}' prints on each side`;
    throw fault('definition-changed', 'the definition is not the one pinned here', hint);
  }
  if (document.keys.join() !== relay.keys.join()) {
    const hint = `compare the keys that 'git handoff relay status ${name}' prints on each side`;
    throw fault('wrong-peer', 'the export was made for other keys than those pinned here', hint);
  }
  const trial = structuredClone(relay);
  for (const [index, reply] of document.stages.entries()) {
    const known = relay.stages[index];
    const step = known ? relay.definition.steps[index] : nextStep(trial);
    if (reply.stage !== step?.id)
      throw fault('stage-out-of-order', `it has stage '${reply.stage}' where '${step?.id}' belongs`);
    if (known && known.digest !== digestOf(reply))
      throw fault('history-changed', `stage '${step.id}' differs from the one recorded here`);
    if (known) continue;
    if (step.principal === principal)
      throw fault('forged-stage', `stage '${step.id}' is for '${principal}' to give, and was not given here`);
    extend(trial, reply, '');
  }
  return document.stages.slice(relay.stages.length);
}

/** The envelope with which this ledger came to hold the first `count` stages. */
function recorderOf({ relay, principal }: Seat, count: number): string {
  return (relay.stages[count - 1] ?? relay.members.find((member) => member.principal === principal))
    ?.envelope as string;
}
