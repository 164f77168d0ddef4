// A relay is a chain of signed stages. Each names the definition and the stage before it, and only the key pinned for
// its participant can sign it, so two sides that share no ledger still cannot disagree about the history unnoticed.
import type { ErrorCode } from '../../../error-codes.js';
import { type HandoffError, invalid, refused } from '../../../errors.js';
import type { Disposition, RelayDefinition, RelayStep, SignedStage } from '../../../generated/types.js';
import { canonicalJson, digestOf } from '../../../signing/canonical.js';
import type { SigningKey } from '../../../signing/keys.js';
import { isSignedBy, signMessage } from '../../../signing/sshsig.js';
import type { Board } from '../../board.js';
import type { EntryOf } from '../../state.js';

/** Kept on the board under `relay/TASK_ID`. */
export interface Relay {
  definition: RelayDefinition;
  digest: string;
  /** Each participant's public key, in the definition's order. They are trusted for this relay only. */
  keys: string[];
  /** The participants who ran `relay init` on this ledger. */
  members: { principal: string; fingerprint: string; envelope: string }[];
  stages: { envelope: string; digest: string; disposition: Disposition }[];
}

export type StageContent = Pick<SignedStage, 'invocation' | 'source' | 'disposition' | 'text'>;

const NAMESPACE = 'git-handoff-relay';

export function relayNamed(board: Board, name: string): Relay | undefined {
  return board.read(`relay/${name}`);
}

export function allRelays(board: Board): Relay[] {
  return [...board.readAll<Relay>('relay/')];
}

export function stagesOf(board: Board, relay: Relay): SignedStage[] {
  return relay.stages.map(({ envelope }) => (board.entry(envelope) as EntryOf<'stage'>).body.reply);
}

export function keyOf({ definition, keys }: Pick<Relay, 'definition' | 'keys'>, principal: string): string | undefined {
  return keys[definition.participants.indexOf(principal)];
}

/** What the first stage follows. It covers the keys, so a stage cannot be replayed to another peer. */
export function originOf({ digest, keys }: Pick<Relay, 'digest' | 'keys'>): string {
  return digestOf({ definition: digest, keys });
}

export function hasStopped({ stages }: Relay): boolean {
  return (stages.at(-1)?.disposition ?? 'complete') !== 'complete';
}

/** The stage that has no reply yet. Throws if the relay has ended. */
export function nextStep(relay: Relay): RelayStep {
  const { definition, stages } = relay;
  const data = { relay: definition.task_id };
  if (hasStopped(relay)) {
    const stop = `stage '${definition.steps[stages.length - 1]?.id}' ended with '${stages.at(-1)?.disposition}'`;
    throw refused('relay-stopped', `relay '${data.relay}' has stopped for good: ${stop}`, {
      data,
      hint: "to go on, agree on a task file with a new task_id, and run 'git handoff relay init' on both sides",
    });
  }
  const step = definition.steps[stages.length];
  if (step) return step;
  throw refused('relay-complete', `relay '${data.relay}' has no stage left`, {
    data,
    hint: `run 'git handoff relay deliverable ${data.relay} --output FILE'`,
  });
}

export function signStage(relay: Relay, content: StageContent, key: SigningKey): SignedStage {
  const { id, principal } = nextStep(relay);
  const fields = { ...content, stage: id, participant: principal, definition: relay.digest, previous: headOf(relay) };
  return { ...fields, signature: signMessage(key, NAMESPACE, canonicalJson(fields)) };
}

/** Checks that `reply` is the one stage that may come next, and adds it. */
export function extend(relay: Relay, reply: SignedStage, envelope: string): void {
  const { signature, ...fields } = reply;
  const step = nextStep(relay);
  const fault = (code: ErrorCode, problem: string): HandoffError =>
    refused(code, `stage '${reply.stage}' ${problem}`, {
      data: { relay: relay.definition.task_id, stage: reply.stage },
    });
  if (reply.definition !== relay.digest) throw fault('definition-changed', 'was signed for another definition');
  if (reply.stage !== step.id) throw fault('stage-out-of-order', `is out of order: '${step.id}' comes next`);
  if (reply.participant !== step.principal) throw fault('wrong-peer', `belongs to '${step.principal}'`);
  if (!isSignedBy(keyOf(relay, step.principal) as string, signature, NAMESPACE, canonicalJson(fields)))
    throw fault('bad-signature', `was changed, or not signed by the key pinned for '${step.principal}'`);
  if (reply.previous !== headOf(relay)) throw fault('history-changed', 'follows another history than the one here');
  relay.stages.push({ envelope, digest: digestOf(reply), disposition: reply.disposition });
}

function headOf(relay: Relay): string {
  return relay.stages.at(-1)?.digest ?? originOf(relay);
}

/** What the schema cannot say about a definition. */
export function assertCoherent({ participants, steps }: RelayDefinition, source: string): void {
  const fault = (field: string, problem: string): HandoffError =>
    invalid('invalid-field', `${source}: '${field}' ${problem}`, { data: { field } });
  if (participants[0] === participants[1]) throw fault('participants', 'must be two different names');
  const ids = new Set<string>();
  for (const [index, { id, principal }] of steps.entries()) {
    if (ids.has(id)) throw fault(`steps.${index}.id`, `repeats '${id}'`);
    if (!participants.includes(principal))
      throw fault(`steps.${index}.principal`, `must be one of: ${participants.join(', ')}`);
    ids.add(id);
  }
}
