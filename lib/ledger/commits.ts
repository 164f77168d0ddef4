// Reads ledger commits in bulk, and answers the questions about them that need no board: who signed each one, and
// which envelopes it adds.
import { HandoffError, refused } from '../errors.js';
import type { Git } from '../git/git.js';
import { diffTrees, type TreeChange } from '../git/history.js';
import { assertUndamaged, type GitObject, parseCommit, type RawCommit, requireObjects } from '../git/objects.js';
import { type SignedEnvelope, subjectOf, verifyEnvelope } from '../model/envelope.js';
import type { LedgerOperation } from '../model/fold.js';
import { FORMAT } from '../model/format.js';
import { ENVELOPE_FOLDERS, envelopeIdAt, envelopePath } from '../model/layout.js';
import { STATEMENT_TYPES } from '../model/rules/apply.js';
import { signerOf } from '../signing/sshsig.js';

/** The code of the verdict on an envelope that a newer program may well accept. */
export const UNKNOWN_ENVELOPE = 'unknown-envelope';

export interface LedgerCommit extends Omit<RawCommit, 'signature' | 'signed'> {
  oid: string;
  /** The fingerprint of the key whose good signature it bears. */
  signer: string | null;
}

export async function readCommits(git: Git, oids: string[]): Promise<LedgerCommit[]> {
  const objects = await requireObjects(git, oids);
  return Promise.all(
    objects.map(async (object) => {
      const { signature, signed, ...commit } = parseCommit(object.bytes);
      const key = signature ? await signerOf(signature, 'git', signed) : undefined;
      if (!key) assertUndamaged(object);
      return { ...commit, oid: object.oid, signer: key?.fingerprint ?? null };
    }),
  );
}

/** The envelope files that differ between each pair of trees. */
export async function changedEnvelopes(
  git: Git,
  pairs: [string, string][],
): Promise<(TreeChange & { id: string })[][]> {
  return (await diffTrees(git, pairs, ENVELOPE_FOLDERS)).map((changes) =>
    changes.flatMap((change) => {
      const id = envelopeIdAt(change.path.toString());
      return id ? [{ ...change, id }] : [];
    }),
  );
}

/** For each pair of trees, the operation that leads from one to the other, or why there is none. */
export async function readOperations(git: Git, pairs: [string, string][]): Promise<(LedgerOperation | HandoffError)[]> {
  const diffs = await changedEnvelopes(git, pairs);
  const added = diffs.flat().filter(isAddition);
  try {
    const objects = await requireObjects(
      git,
      added.map(({ after }) => after?.oid as string),
    );
    const blobs = new Map(objects.map((object) => [object.oid, object]));
    return await Promise.all(diffs.map((changes) => toOperation(changes, blobs).catch(asVerdict)));
  } catch (error) {
    const envelope = error instanceof HandoffError && added.find(({ after }) => after?.oid === error.data.object)?.id;
    if (!envelope) throw error;
    const { kind, code, message, hint, data } = error;
    throw new HandoffError(kind, code, `cannot read envelope ${envelope}: ${message}`, {
      hint: hint ?? undefined,
      data: { ...data, envelope },
    });
  }
}

/** A refusal is a verdict on the commit. Failing to read it is not, and must never lead to skipping it. */
export function asVerdict(error: unknown): HandoffError {
  if (error instanceof HandoffError && error.kind !== 'unavailable') return error;
  throw error;
}

function isAddition({ before, after }: TreeChange): boolean {
  return before === null && after?.mode === '100644';
}

async function toOperation(
  changes: (TreeChange & { id: string })[],
  blobs: Map<string, GitObject>,
): Promise<LedgerOperation> {
  const altered = changes.find((change) => !isAddition(change));
  if (altered) throw refused('altered-envelope', `it changes or deletes envelope ${altered.id}`);
  const setAside = changes.some(({ path }) => path.includes('.aside.'));
  const outcomes = await Promise.allSettled(
    changes.map(({ id, path, after }) =>
      openEnvelope(id, path.toString(), setAside, blobs.get(after?.oid as string) as GitObject),
    ),
  );
  const faults = outcomes.filter((outcome) => outcome.status === 'rejected').map(({ reason }) => reason);
  if (faults.length > 0) throw faults.map(asVerdict).find(({ code }) => code === UNKNOWN_ENVELOPE) ?? faults[0];
  const envelopes = outcomes.filter((outcome) => outcome.status === 'fulfilled').map(({ value }) => value);
  return {
    envelopes: envelopes.sort((one, other) => one.payload.operation.part - other.payload.operation.part),
    setAside,
  };
}

async function openEnvelope(id: string, path: string, setAside: boolean, blob: GitObject): Promise<SignedEnvelope> {
  try {
    const envelope = await verifyEnvelope(blob.bytes);
    if (envelopePath(subjectOf(envelope), envelope.id, setAside) === path) return envelope;
    throw refused('misplaced-envelope', 'envelope is not at the path that its content gives it');
  } catch (error) {
    assertUndamaged(blob);
    const { code, message } = asVerdict(error);
    const novelty = code === 'invalid-field' && noveltyOf(JSON.parse(blob.bytes.toString())?.payload);
    if (novelty) throw refused(UNKNOWN_ENVELOPE, `envelope ${id} ${novelty}, which this program does not know`);
    throw refused(code, message.replace(/^(envelope:? )?/, `envelope ${id} `));
  }
}

/** What shows that a payload which fails the schema comes from a newer program, and is not merely malformed. */
function noveltyOf(payload: { format?: unknown; type?: unknown } | null | undefined): string | undefined {
  const { format, type } = payload ?? {};
  if (typeof format === 'number' && format > FORMAT) return `is in format ${format}`;
  const isNewType = typeof type === 'string' && /^[\w.-]{1,64}$/.test(type) && !STATEMENT_TYPES.includes(type);
  return isNewType ? `has the type '${type}'` : undefined;
}
