import { invalid } from '../errors.js';
import type { RelayDefinition, RelayWriteReply } from '../generated/types.js';
import { validate } from '../generated/validators/stored/relay-task.js';
import type { WriteOptions } from '../ledger/admission.js';
import { type Context, requireKey } from '../ledger/context.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../limits.js';
import { assertSameTerms } from '../model/rules/relay/rules.js';
import { assertCoherent, relayNamed } from '../model/rules/relay/state.js';
import { assertShape } from '../shapes.js';
import { canonicalJson } from '../signing/canonical.js';
import { parsePublicKey } from '../signing/keys.js';
import { findRelay } from './seat.js';
import { toRelayView } from './status.js';
import { writeOnce } from './write-once.js';

export interface RelayInitRequest extends WriteOptions {
  /** The task file, parsed. */
  definition: unknown;
  /** The participant that this machine speaks for. */
  principal: string;
  peer: { name: string; publicKey: string };
}

/** Pins a relay. Doing so again on the same terms returns the first receipt. */
export async function initRelay(context: Context, request: RelayInitRequest): Promise<RelayWriteReply> {
  const { principal, peer } = request;
  const taskFile = checkDefinition(request.definition);
  const { participants, task_id: name } = taskFile;
  const other = participants.find((each) => each !== principal);
  if (!participants.includes(principal)) throw badFlag('principal', `must be one of: ${participants.join(', ')}`);
  if (peer.name !== other) throw badFlag('peer', `must name the other participant, '${other}'`);
  const ownKey = requireKey(context).publicKey.line;
  const peerKey = parsePublicKey(peer.publicKey).line;
  if (ownKey === peerKey) {
    const hint = 'two sides on one machine need a key each: set GIT_HANDOFF_KEY to another file for one of them';
    throw badFlag('peer', "has this machine's own key, so the two sides could not be told apart", hint);
  }
  const body = { taskFile, keys: participants.map((each) => (each === principal ? ownKey : peerKey)), principal };

  const { board, receipt } = await writeOnce(context, 'relay init', request, (input) => {
    const relay = relayNamed(input.board, name);
    if (relay) assertSameTerms(relay, body);
    const joined = relay?.members.find((member) => member.principal === principal);
    return joined?.envelope ?? [{ type: 'relay', subject: null, preconditions: {}, body }];
  });
  return { relay: toRelayView(context, board, findRelay(board, name)), receipt };
}

function checkDefinition(value: unknown): RelayDefinition {
  const source = 'the task file';
  const definition = assertShape(validate, value, source);
  assertItemsWithin('steps', definition.steps.length);
  assertBytesWithin(source, canonicalJson(definition), LIMITS.text);
  assertCoherent(definition, source);
  return definition;
}

function badFlag(field: string, problem: string, hint?: string): Error {
  return invalid('invalid-field', `the ${field} ${problem}`, { data: { field }, hint });
}
