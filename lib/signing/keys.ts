import { createHash, createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { invalid } from '../errors.js';
import { fields, readFields } from './wire.js';

export const KEY_TYPE = 'ssh-ed25519';

export interface PublicKey {
  /** The 32 bytes of the Ed25519 key. */
  raw: Buffer;
  /** The key in SSH's wire encoding. */
  blob: Buffer;
  /** The OpenSSH public key line, without a comment. */
  line: string;
  fingerprint: string;
  verifier: KeyObject;
}

export interface SigningKey {
  publicKey: PublicKey;
  seed: Buffer;
  signer: KeyObject;
}

// Parsed keys are cached, because a replay meets the same few in every signature.
const known = new Map<string, PublicKey>();

export function toPublicKey(raw: Buffer): PublicKey {
  const x = raw.toString('base64url');
  let key = known.get(x);
  if (!key) {
    const blob = fields(KEY_TYPE, raw);
    key = {
      raw: Buffer.from(raw),
      blob,
      line: `${KEY_TYPE} ${blob.toString('base64')}`,
      fingerprint: `SHA256:${createHash('sha256').update(blob).digest('base64').replace(/=$/, '')}`,
      verifier: createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' }),
    };
    known.set(x, key);
  }
  return key;
}

/** What comes before the seed in an Ed25519 key's PKCS #8 form (RFC 8410), the one form that needs no public half. */
const PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

export function toSigningKey(seed: Buffer): SigningKey {
  const signer = createPrivateKey({ key: Buffer.concat([PKCS8_HEADER, seed]), format: 'der', type: 'pkcs8' });
  const { x } = createPublicKey(signer).export({ format: 'jwk' });
  return { publicKey: toPublicKey(Buffer.from(x as string, 'base64url')), seed, signer };
}

export function decodePublicKey(blob: Buffer): PublicKey | undefined {
  const [, raw] = readFields(blob, 2);
  const key = raw?.length === 32 ? toPublicKey(raw) : undefined;
  return key?.blob.equals(blob) ? key : undefined;
}

/** Reads an OpenSSH public key line. A comment after the key is dropped, as it often names a host. */
export function parsePublicKey(line: string): PublicKey {
  const [type, base64 = ''] = line.trim().split(/\s+/);
  const key = type === KEY_TYPE ? decodePublicKey(Buffer.from(base64, 'base64')) : undefined;
  if (key) return key;
  throw invalid('invalid-key', `not an Ed25519 public key: expected a line that starts '${KEY_TYPE} AAAA'`, {
    hint: "run 'git handoff whoami' on the machine that has the key",
  });
}
