// A sealed report is two files: its bytes under a secret of their own, and a signed list that boxes that secret to each
// reader. No secret serves two reports, so nothing that is found in the ref decides how a later report is sealed.
import { HandoffError } from '../../errors.js';
import type { ReportKeys } from '../../generated/types.js';
import { validate } from '../../generated/validators/stored/report-keys.js';
import type { Git } from '../../git/git.js';
import { hashObject } from '../../git/objects.js';
import type { Board } from '../../model/board.js';
import type { TrustedKey } from '../../model/state.js';
import { parseJson } from '../../shapes.js';
import { canonicalJson, sha256 } from '../../signing/canonical.js';
import { type PublicKey, parsePublicKey, type SigningKey } from '../../signing/keys.js';
import { newSecret, seal, sharedSecret, unseal } from '../../signing/sealing.js';
import { signerOf, signMessage } from '../../signing/sshsig.js';
import { writeBlob } from './reports-ref.js';

const NAMESPACE = 'git-handoff-report-keys';

/** A list of keys whose signer is, or once was, trusted. */
export interface KeyList extends Omit<ReportKeys['payload'], 'format'> {
  signer: PublicKey;
}

function trustedKeys(board: Board): TrustedKey[] {
  return board.keys().filter(({ revoked }) => !revoked);
}

/** Stores the sealed bytes, and returns their blob and the text of their list of keys. */
export async function sealReport(
  git: Git,
  board: Board,
  key: SigningKey,
  bytes: Buffer,
): Promise<{ sealed: string; keys: string }> {
  const secret = newSecret();
  const blob = await writeBlob(git, seal(bytes, secret), { compress: false });
  return { sealed: blob, keys: writeKeyList(key, { sha256: sha256(bytes), blob }, secret, trustedKeys(board)) };
}

export function writeKeyList(
  key: SigningKey,
  report: Pick<KeyList, 'sha256' | 'blob'>,
  secret: Buffer,
  readers: TrustedKey[],
): string {
  const boxes = readers.flatMap(({ fingerprint, publicKey }) => {
    const shared = sharedSecret(key, parsePublicKey(publicKey));
    return shared ? [[fingerprint, seal(secret, shared).toString('base64')]] : [];
  });
  const payload = { format: 1, sha256: report.sha256, blob: report.blob, boxes: Object.fromEntries(boxes) } as const;
  const signature = signMessage(key, NAMESPACE, canonicalJson(payload));
  return canonicalJson({ payload, signature } satisfies ReportKeys);
}

/** Undefined unless a key of this store signed the list for this very report and blob. */
export async function readKeyList(
  board: Board,
  text: unknown,
  report: Pick<KeyList, 'sha256' | 'blob'>,
): Promise<KeyList | undefined> {
  const list = Buffer.isBuffer(text) ? parseOrNothing(text) : undefined;
  if (!validate(list) || list.payload.sha256 !== report.sha256 || list.payload.blob !== report.blob) return undefined;
  const signer = await signerOf(list.signature, NAMESPACE, canonicalJson(list.payload));
  return signer && board.key(signer.fingerprint) ? { ...list.payload, signer } : undefined;
}

export function secretFor(key: SigningKey, { boxes, signer }: KeyList): Buffer | undefined {
  const box = boxes[key.publicKey.fingerprint];
  const shared = box && sharedSecret(key, signer);
  return box && shared ? unseal(Buffer.from(box, 'base64'), shared) : undefined;
}

/** The report's bytes, checked against its digest, or why there are none. */
export async function openReport(
  board: Board,
  key: SigningKey | undefined,
  digest: string,
  files: { sealed: unknown; keys: unknown },
): Promise<Buffer | 'damaged' | 'locked'> {
  const { sealed, keys } = files;
  if (!Buffer.isBuffer(sealed)) return 'damaged';
  const list = await readKeyList(board, keys, { sha256: digest, blob: hashObject('blob', sealed) });
  if (!list) return 'damaged';
  if (!key || !list.boxes[key.publicKey.fingerprint]) return 'locked';
  const secret = secretFor(key, list);
  const bytes = secret && unseal(sealed, secret);
  return bytes && sha256(bytes) === digest ? bytes : 'damaged';
}

function parseOrNothing(text: Buffer): unknown {
  try {
    return parseJson(text.toString(), 'the list of keys');
  } catch (error) {
    if (error instanceof HandoffError) return undefined;
    throw error;
  }
}
