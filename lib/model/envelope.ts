import { refused } from '../errors.js';
import type { Payload, Statement } from '../generated/types.js';
import { validate } from '../generated/validators/stored/envelope.js';
import { assertShape, parseJson } from '../shapes.js';
import { canonicalJson, sha256 } from '../signing/canonical.js';
import type { SigningKey } from '../signing/keys.js';
import { signerOf, signMessage } from '../signing/sshsig.js';

const NAMESPACE = 'git-handoff';

/** An envelope that is well-formed and was signed by the key that it names. The rules say whether it is permitted. */
export interface SignedEnvelope<Type extends Statement['type'] = Statement['type']> {
  /** The SHA-256 of the canonical payload. */
  id: string;
  payload: Payload & { type: Type };
  /** Exactly what is stored. */
  bytes: Buffer;
}

export function signEnvelope(payload: Payload, key: SigningKey): SignedEnvelope {
  const text = canonicalJson(payload);
  const bytes = Buffer.from(storedForm(text, signMessage(key, NAMESPACE, text)));
  // Read back as any reader would, so that nothing is written which a replay would reject.
  return { id: sha256(text), payload: parse(bytes, payload.type).payload, bytes };
}

export async function verifyEnvelope(bytes: Buffer): Promise<SignedEnvelope> {
  const { payload, signature } = parse(bytes, 'envelope');
  const text = canonicalJson(payload);
  if (!bytes.equals(Buffer.from(storedForm(text, signature)))) {
    throw refused('not-canonical', 'envelope is not in canonical form');
  }
  const signer = await signerOf(signature, NAMESPACE, text);
  if (signer?.fingerprint !== payload.author.key) throw refused('bad-signature', 'envelope has a bad signature');
  return { id: sha256(text), payload, bytes };
}

/** The identity of the task that an envelope is about, or null if it is about the store. */
export function subjectOf({ id, payload }: Pick<SignedEnvelope, 'id' | 'payload'>): string | null {
  return payload.type === 'add' ? id : payload.subject;
}

function parse(bytes: Buffer, source: string): { payload: Payload; signature: string } {
  return assertShape(validate, parseJson(bytes.toString(), source), source);
}

function storedForm(canonicalPayload: string, signature: string): string {
  return `{"payload":${canonicalPayload},"signature":${JSON.stringify(signature)}}`;
}
