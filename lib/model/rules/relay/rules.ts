// Statements about a relay. They hold in any order and may repeat, so two sides that share a ledger end at one relay
// whoever syncs first, and a stage may arrive both by import and by sync.
import { refused } from '../../../errors.js';
import type { RelayStatement } from '../../../generated/types.js';
import { digestOf } from '../../../signing/canonical.js';
import { parsePublicKey } from '../../../signing/keys.js';
import type { Draft } from '../../board.js';
import type { EntryOf } from '../../state.js';
import { assertCoherent, extend, keyOf, type Relay, relayNamed } from './state.js';

export function joinRelay(board: Draft, { id, author, body }: EntryOf<'relay'>): void {
  const { taskFile: definition, keys, principal } = body;
  const name = definition.task_id;
  assertCoherent(definition, 'the definition');
  const relay = relayNamed(board, name) ?? { definition, digest: digestOf(definition), keys, members: [], stages: [] };
  assertSameTerms(relay, body);
  const key = keyOf(relay, principal);
  if (keys[0] === keys[1] || !key || parsePublicKey(key).fingerprint !== author.key)
    throw refused('wrong-principal', `${author.key} is not the one key of '${principal}' in relay '${name}'`);
  if (!relay.members.some((member) => member.principal === principal))
    relay.members.push({ principal, fingerprint: author.key, envelope: id });
  board.write(`relay/${name}`, relay);
}

export function recordStage(board: Draft, { id, author, body }: EntryOf<'stage'>): void {
  const relay = relayNamed(board, body.relay);
  if (!relay?.members.some(({ fingerprint }) => fingerprint === author.key))
    throw refused('not-a-participant', `${author.key} has not joined a relay named '${body.relay}'`);
  const digest = digestOf(body.reply);
  if (relay.stages.some((stage) => stage.digest === digest)) return;
  extend(relay, body.reply, id);
  board.write(`relay/${body.relay}`, relay);
}

export function assertSameTerms(relay: Relay, { taskFile: definition, keys }: RelayStatement['body']): void {
  const sameDefinition = relay.digest === digestOf(definition);
  if (sameDefinition && relay.keys.join() === keys.join()) return;
  const other = sameDefinition ? 'other keys or roles' : `another definition, ${relay.digest}`;
  throw refused('relay-exists', `relay '${definition.task_id}' is already pinned, with ${other}`, {
    data: { relay: definition.task_id, digest: relay.digest },
    hint: 'nothing pinned is ever replaced: give the new task file another task_id',
  });
}
