// Ed25519 signatures in OpenSSH's SSHSIG form, which `ssh-keygen -Y verify` and `git verify-commit` accept.
import { createHash, sign, verify } from 'node:crypto';
import { decodePublicKey, KEY_TYPE, type PublicKey, type SigningKey } from './keys.js';
import { armor, fields, readFields, uint32, unarmor } from './wire.js';

/** The namespace is signed too, so a signature made for one purpose cannot serve another. */
export type Namespace = 'git' | 'git-handoff' | `git-handoff-${string}`;

const LABEL = 'SSH SIGNATURE';
const MAGIC = Buffer.from('SSHSIG');
const HEADER = Buffer.concat([MAGIC, uint32(1)]);

export function signMessage(key: SigningKey, namespace: Namespace, message: string | Uint8Array): string {
  const signature = sign(null, signedBytes(namespace, 'sha512', message), key.signer);
  return armor(LABEL, encode(key.publicKey, namespace, 'sha512', signature));
}

/** The key that signed `message`, or undefined if the signature is bad. Whether to trust it is the caller's question. */
export async function signerOf(
  armored: string,
  namespace: Namespace,
  message: string | Uint8Array,
): Promise<PublicKey | undefined> {
  const decoded = decode(armored, namespace);
  if (!decoded) return undefined;
  const { key, hash, signature } = decoded;
  // The callback form runs on the thread pool, so a replay checks signatures on every core.
  const good = await new Promise<boolean>((resolve) => {
    verify(null, signedBytes(namespace, hash, message), key.verifier, signature, (error, ok) => resolve(!error && ok));
  });
  return good ? key : undefined;
}

/** Whether the key with this public line made the signature. It is synchronous, because the rules are. */
export function isSignedBy(keyLine: string, armored: string, namespace: Namespace, message: string): boolean {
  const decoded = decode(armored, namespace);
  if (decoded?.key.line !== keyLine) return false;
  return verify(null, signedBytes(namespace, decoded.hash, message), decoded.key.verifier, decoded.signature);
}

function signedBytes(namespace: Namespace, hash: string, message: string | Uint8Array): Buffer {
  return Buffer.concat([MAGIC, fields(namespace, '', hash, createHash(hash).update(message).digest())]);
}

function encode(key: PublicKey, namespace: Namespace, hash: string, signature: Buffer): Buffer {
  return Buffer.concat([HEADER, fields(key.blob, namespace, '', hash, fields(KEY_TYPE, signature))]);
}

/** Accepts only the text that encoding the parts again gives, so that no byte of a signature can change unnoticed. */
function decode(
  armored: string,
  namespace: Namespace,
): { key: PublicKey; hash: string; signature: Buffer } | undefined {
  const bytes = unarmor(LABEL, armored);
  const [keyBlob, , , hashName, signatureBlob] = bytes ? readFields(bytes.subarray(HEADER.length), 5) : [];
  if (!keyBlob || !signatureBlob) return undefined;
  const key = decodePublicKey(keyBlob);
  const hash = String(hashName);
  const [, signature] = readFields(signatureBlob, 2);
  if (!key || signature?.length !== 64 || (hash !== 'sha512' && hash !== 'sha256')) return undefined;
  return armor(LABEL, encode(key, namespace, hash, signature)) === armored ? { key, hash, signature } : undefined;
}
