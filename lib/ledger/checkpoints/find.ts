// The checkpoints that this clone has, and which of them it may believe.
import { isFaultOfData } from '../../errors.js';
import type { CheckpointManifest } from '../../generated/types.js';
import { validate } from '../../generated/validators/stored/checkpoint.js';
import type { Git } from '../../git/git.js';
import { readObjects, requireObjects } from '../../git/objects.js';
import { readRefs } from '../../git/refs.js';
import type { Board } from '../../model/board.js';
import { CHECKPOINT_REF, FETCHED_REFS } from '../../model/layout.js';
import { assertShape, parseJson } from '../../shapes.js';
import { readCommits } from '../commits.js';

export interface Checkpoint extends CheckpointManifest {
  ref: string;
  /** Its own commit. */
  oid: string;
  signer: string;
}

/** Those that are well-formed and signed by anyone, newest first. */
export async function listCheckpoints(git: Git): Promise<Checkpoint[]> {
  const refs = [...(await readRefs(git, CHECKPOINT_REF, `${FETCHED_REFS}**/checkpoint`))];
  const read = async ([ref, oid]: [string, string]): Promise<Checkpoint[]> => {
    const [object] = await readObjects(git, [oid]);
    if (object?.type !== 'commit') return [];
    const [commit] = await readCommits(git, [oid]);
    const body = object.bytes.toString().trimEnd().split('\n').at(-1) as string;
    const manifest = assertShape(validate, parseJson(body, ref), ref);
    return commit?.signer ? [{ ...manifest, ref, oid, signer: commit.signer }] : [];
  };
  const all = await Promise.all(refs.map((each) => read(each).catch(ifUnusable([]))));
  return all.flat().sort((one, other) => other.size - one.size);
}

/** Whether its signer is an admin among these keys. */
export function isVouchedFor({ signer }: Checkpoint, keys: Board): boolean {
  return keys.trusts(signer) && keys.key(signer)?.admin === true;
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  return (await requireObjects(git, [`${commit}^{tree}`]))[0]?.oid as string;
}

/** A checkpoint only saves time, so one that cannot be read is passed over. */
export function ifUnusable<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (isFaultOfData(error) || (error as NodeJS.ErrnoException).syscall) return value;
    throw error;
  };
}
