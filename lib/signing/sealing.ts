// Encrypts bytes under a random key, and hands that key to others through the Ed25519 keys that they sign with.
import { randomBytes } from 'node:crypto';
import ed2curve from 'ed2curve';
import nacl from 'tweetnacl';
import type { PublicKey, SigningKey } from './keys.js';

const NONCE_BYTES = nacl.secretbox.nonceLength;

// Shared keys are cached: agreeing on one takes milliseconds, and the same few pairs of machines meet in every report.
const agreed = new WeakMap<PublicKey, Map<string, Uint8Array | null>>();

export function newSecret(): Buffer {
  return randomBytes(nacl.secretbox.keyLength);
}

/** A random nonce, followed by NaCl's secretbox. */
export function seal(bytes: Uint8Array, secret: Uint8Array): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  return Buffer.concat([nonce, nacl.secretbox(bytes, nonce, secret)]);
}

/** Undefined for the wrong secret, and for any change to the sealed bytes. */
export function unseal(sealed: Buffer, secret: Uint8Array): Buffer | undefined {
  if (sealed.length < NONCE_BYTES || secret.length !== nacl.secretbox.keyLength) return undefined;
  const opened = nacl.secretbox.open(sealed.subarray(NONCE_BYTES), sealed.subarray(0, NONCE_BYTES), secret);
  return opened ? Buffer.from(opened.buffer, opened.byteOffset, opened.length) : undefined;
}

/**
 * What only these two keys can compute. Sealing under it is NaCl's `box`. Null if `theirs` is no point on the curve,
 * and so is nobody's key.
 */
export function sharedSecret(ours: SigningKey, theirs: PublicKey): Uint8Array | null {
  const known = agreed.get(ours.publicKey) ?? new Map<string, Uint8Array | null>();
  agreed.set(ours.publicKey, known);
  if (!known.has(theirs.fingerprint)) {
    const point = ed2curve.convertPublicKey(theirs.raw);
    known.set(theirs.fingerprint, point && nacl.box.before(point, ed2curve.convertSecretKey(ours.seed)));
  }
  return known.get(theirs.fingerprint) ?? null;
}
