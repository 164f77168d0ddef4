// The machine's key is an unencrypted OpenSSH private key, so ssh-keygen can make one and read ours.
import { readFileSync, statSync } from 'node:fs';
import { asHandoffError, invalid, isSystemError, unavailable } from '../errors.js';
import { ifPresent, savePrivateFile } from '../files.js';
import { LIMITS } from '../limits.js';
import { KEY_TYPE, type SigningKey, toPublicKey, toSigningKey } from './keys.js';
import { armor, fields, readFields, uint32, unarmor } from './wire.js';

const LABEL = 'OPENSSH PRIVATE KEY';
const UNENCRYPTED_HEADER = Buffer.concat([Buffer.from('openssh-key-v1\0'), fields('none', 'none', ''), uint32(1)]);
const CHECK_BYTES = 8;

export function readKey(path: string): SigningKey | undefined {
  const file = atKeyFile('read', () => ifPresent(() => statSync(path)));
  if (!file) return undefined;
  const key =
    file.isFile() && file.size <= LIMITS.keyFile
      ? decodeOnce(atKeyFile('read', () => readFileSync(path, 'utf8')))
      : undefined;
  if (key) return key;
  throw invalid('invalid-key', `'${path}' is not an OpenSSH Ed25519 private key without a passphrase`, {
    hint: "point GIT_HANDOFF_KEY at a key made with: ssh-keygen -t ed25519 -N ''",
  });
}

/** Makes the key on first use. Processes that race to do so all end with the same key. */
export async function readOrCreateKey(path: string): Promise<SigningKey> {
  const existing = readKey(path);
  if (existing) return existing;
  const { default: nacl } = await import('tweetnacl');
  const text = encodeKey(Buffer.from(nacl.sign.keyPair().secretKey));
  atKeyFile('save', () => savePrivateFile(path, text, { keepExisting: true }));
  return readKey(path) as SigningKey;
}

/** Gives a failure on the key file its own hint, because the usual ones point at the git folder. */
function atKeyFile<Result>(verb: 'read' | 'save', use: () => Result): Result {
  try {
    return use();
  } catch (error) {
    const cause = isSystemError(error) && asHandoffError(error);
    if (!cause) throw error;
    throw unavailable(cause.code, `cannot ${verb} this machine's key: ${cause.message}`, {
      hint: 'set GIT_HANDOFF_KEY to a path that you can write, outside the worktree, and the key is kept there',
      cause,
    });
  }
}

/** `secret` is the seed followed by the public key. */
function encodeKey(secret: Buffer): string {
  const publicKey = toPublicKey(secret.subarray(32));
  const section = Buffer.concat([Buffer.alloc(CHECK_BYTES), fields(KEY_TYPE, publicKey.raw, secret, 'git-handoff')]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7]).subarray(0, -section.length & 7);
  return armor(LABEL, Buffer.concat([UNENCRYPTED_HEADER, fields(publicKey.blob, Buffer.concat([section, padding]))]));
}

let lastDecoded: { text: string; key: SigningKey | undefined } | undefined;

/** Every write reads the key file, and decoding it takes far longer than reading it. */
function decodeOnce(text: string): SigningKey | undefined {
  if (lastDecoded?.text !== text) lastDecoded = { text, key: decodeKey(text) };
  return lastDecoded.key;
}

function decodeKey(text: string): SigningKey | undefined {
  const bytes = unarmor(LABEL, text);
  if (!bytes?.subarray(0, UNENCRYPTED_HEADER.length).equals(UNENCRYPTED_HEADER)) return undefined;
  const [, section] = readFields(bytes.subarray(UNENCRYPTED_HEADER.length), 2);
  const [type, , secret] = section ? readFields(section.subarray(CHECK_BYTES), 3) : [];
  if (type?.toString() !== KEY_TYPE || secret?.length !== 64) return undefined;
  const key = toSigningKey(secret.subarray(0, 32));
  // The seed is checked against the public half: any 32 bytes are a valid seed, so damage would otherwise give a new key.
  return key.publicKey.raw.equals(secret.subarray(32)) ? key : undefined;
}
