// Decides what a merged reports ref holds for one report. Anyone who can push can write to the remote's copy, so
// nothing found there displaces a sound local file unless it is sound too.
import { savePrivateFile } from '../../files.js';
import type { FileEdit } from '../../git/object-batch.js';
import { missingObjects } from '../../git/objects.js';
import type { Board } from '../../model/board.js';
import { sha256 } from '../../signing/canonical.js';
import type { SigningKey } from '../../signing/keys.js';
import type { Context } from '../context.js';
import { privateReportPath, type ReportRules } from './policy.js';
import { type Form, type ReportFiles, readStored, type Stored } from './reports-ref.js';
import type { KeyList } from './sealed.js';

export interface Chooser {
  context: Context;
  board: Board;
  policy: ReportRules;
  /** This machine's key, if the store trusts it. */
  key: SigningKey | undefined;
  /** The text of each list of keys, by blob. */
  keyLists: Map<string, Stored>;
}

export interface Copies {
  digest: string;
  ours: ReportFiles;
  theirs: ReportFiles;
  /** The home remote does not have it yet. */
  isLeaving: boolean;
}

export type Choice = Partial<Record<Form, FileEdit>>;

interface SealedCopy {
  files: Required<Omit<ReportFiles, 'plain'>>;
  list: KeyList;
}

const sealing = (): Promise<typeof import('./sealed.js')> => import('./sealed.js');

export async function choose(chooser: Chooser, copies: Copies): Promise<Choice> {
  const { context, board, policy, key } = chooser;
  const { digest, ours, theirs } = copies;
  if (policy.redacted.has(digest)) return {};
  const sealed = await bestSealed(chooser, copies);
  if (policy.toRedact?.has(digest) && !theirs.plain && !theirs.sealed) {
    // It has not left, and must not, even if the redaction is lost on its way.
    const bytes = (await soundBytes(context, digest, ours.plain)) ?? (sealed && (await open(chooser, sealed)));
    if (bytes) savePrivateFile(privateReportPath(context.repository, digest), bytes);
    return {};
  }
  // With no sound copy, the damaged one stays, so that `verify` can tell of it.
  const damaged = theirs.sealed ? theirs : ours;
  const kept = sealed
    ? await withAccess(chooser, sealed, copies)
    : blobs({ sealed: damaged.sealed, keys: damaged.keys });
  if (policy.mode === 'plain') {
    const differ = ours.plain && theirs.plain && ours.plain !== theirs.plain;
    const keepOurs = differ && !(await soundBytes(context, digest, theirs.plain));
    return { ...kept, ...blobs({ plain: keepOurs ? ours.plain : (theirs.plain ?? ours.plain) }) };
  }

  const bytes = (await soundBytes(context, digest, ours.plain)) ?? (await soundBytes(context, digest, theirs.plain));
  if (policy.mode === 'sealed' && key) {
    if (!bytes || (sealed && (await open(chooser, sealed)))) return kept;
    const files = await (await sealing()).sealReport(context.repository.git, board, key, bytes);
    return { sealed: { oid: files.sealed }, keys: files.keys };
  }
  const readable = bytes ?? (sealed && key && (await open(chooser, sealed)));
  if (readable) savePrivateFile(privateReportPath(context.repository, digest), readable);
  // A clone that may only read withdraws nothing from the remote.
  if (!key) return { ...kept, ...blobs({ plain: theirs.plain }) };
  return readable ? {} : kept;
}

function blobs(files: ReportFiles): Choice {
  return Object.fromEntries(Object.entries(files).flatMap(([form, oid]) => (oid ? [[form, { oid }]] : [])));
}

async function soundBytes(
  { repository }: Context,
  digest: string,
  blob: string | undefined,
): Promise<Buffer | undefined> {
  if (!blob) return undefined;
  const [bytes] = await readStored(repository.git, [blob]);
  // What was never fetched must not be dropped as unsound.
  if (!bytes) throw missingObjects(`report ${digest} is not here`, blob);
  return bytes !== 'unreadable' && sha256(bytes) === digest ? bytes : undefined;
}

/** Theirs, unless it is not authentic, or ours has a better signer or more of the trusted readers. */
async function bestSealed(chooser: Chooser, { digest, ours, theirs }: Copies): Promise<SealedCopy | undefined> {
  const { board, keyLists } = chooser;
  const authentic = async ({ sealed, keys }: ReportFiles): Promise<SealedCopy | undefined> => {
    if (!sealed || !keys) return undefined;
    const list = await (await sealing()).readKeyList(board, keyLists.get(keys), { sha256: digest, blob: sealed });
    return list && { files: { sealed, keys }, list };
  };
  const own = await authentic(ours);
  if (ours.sealed === theirs.sealed && ours.keys === theirs.keys) return own;
  const other = await authentic(theirs);
  if (!own || !other) return own ?? other;
  const isVouchedFor = ({ list }: SealedCopy): boolean => board.trusts(list.signer.fingerprint);
  if (!isVouchedFor(other)) {
    // Between two revoked signers, ours wins only if it alone opens. Otherwise two clones would swap copies for ever.
    const isBetter = isVouchedFor(own) || ((await open(chooser, own)) && !(await open(chooser, other)));
    return isBetter ? own : other;
  }
  const readers = ({ list }: SealedCopy): number => Object.keys(list.boxes).filter((each) => board.trusts(each)).length;
  return readers(own) > readers(other) ? own : other;
}

/** Adds the trusted keys that lack a box. A key that was revoked before the report first left loses its own. */
async function withAccess(chooser: Chooser, copy: SealedCopy, { isLeaving }: Copies): Promise<Choice> {
  const { board, key } = chooser;
  const { files, list } = copy;
  const readers = board
    .keys()
    .filter(({ fingerprint, revoked }) => !revoked || (!isLeaving && fingerprint in list.boxes));
  const isCurrent =
    readers.length === Object.keys(list.boxes).length && readers.every(({ fingerprint }) => fingerprint in list.boxes);
  const { secretFor, writeKeyList } = await sealing();
  const secret = !isCurrent && key && secretFor(key, list);
  // Signing the list vouches for the bytes, and a revoked key's word for them is not enough.
  if (!secret || !(board.trusts(list.signer.fingerprint) || (await open(chooser, copy)))) return blobs(files);
  return { sealed: { oid: files.sealed }, keys: writeKeyList(key, list, secret, readers) };
}

async function open(
  { context, board, key, keyLists }: Chooser,
  { files, list }: SealedCopy,
): Promise<Buffer | undefined> {
  const [sealed] = await readStored(context.repository.git, [files.sealed]);
  const opened = await (await sealing()).openReport(board, key, list.sha256, {
    sealed,
    keys: keyLists.get(files.keys),
  });
  return typeof opened === 'string' ? undefined : opened;
}
