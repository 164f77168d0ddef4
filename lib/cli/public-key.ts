import { invalid } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Invocation } from './invocation.js';

/** A public key as it was typed, or from a file that holds one, such as the saved output of `whoami`. */
export async function readPublicKey(invocation: Invocation, given: string): Promise<string> {
  if (/^((ssh|ecdsa|sk)-\S+\s|SHA256:)/.test(given.trimStart())) return given;
  const text = await invocation.readText(given, 'the key file', LIMITS.keyFile);
  const [key = text, another] = new Set(text.match(/ssh-ed25519 [A-Za-z0-9+/]+/g));
  if (another) throw invalid('invalid-key', `'${given}' holds several keys, and must hold one`);
  return key;
}
