// An agent may come upon a secret that is not among its variables, such as in a file. So it is given a digest of each secret
// of the process that starts it, by which its own calls of git-handoff know the value without holding it.
import { createHash } from 'node:crypto';
import type { Environment } from '../git/git.js';

export const SECRET_DIGESTS = 'GIT_HANDOFF_DIGESTS';

/** One form of a variable's value. `start` is its first few characters, so that only a few places in a text need hashing. */
export type SecretDigest = [name: string, start: string, length: number, digest: string];

const LONGEST_START = 4;

export function digestOfSecret(name: string, form: string): SecretDigest {
  const start = form.slice(0, Math.min(LONGEST_START, Math.ceil(form.length / 8)));
  return [name, start, form.length, hash(form)];
}

export function isDigestedIn(text: string, [, start, length, digest]: SecretDigest): boolean {
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    if (hash(text.slice(at, at + length)) === digest) return true;
  }
  return false;
}

export function encodeDigests(digests: SecretDigest[]): string | undefined {
  return digests.length > 0 ? Buffer.from(JSON.stringify(digests)).toString('base64url') : undefined;
}

/** A variable that was tampered with gives none. */
export function inheritedDigests(env: Environment): SecretDigest[] {
  const encoded = env[SECRET_DIGESTS];
  if (!encoded) return [];
  try {
    const digests: SecretDigest[] = JSON.parse(Buffer.from(encoded, 'base64url').toString());
    return digests.filter(([, start]) => typeof start === 'string' && start !== '');
  } catch {
    return [];
  }
}

function hash(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 16);
}
