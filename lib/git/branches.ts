// The user's own branches.
import { invalid } from '../errors.js';
import { diskFailure } from './disk-failure.js';
import { complaintOf, type Git, gitFailure } from './git.js';
import { diffTrees, type TreeChange } from './history.js';
import { lockedOut } from './locks.js';
import { peekObjects } from './objects.js';
import { peekRef } from './on-disk.js';
import { readRef, swapRefs } from './refs.js';

/** git would also take a name such as '@{-1}', and make another branch of it. */
export async function assertBranchName(git: Git, name: string): Promise<void> {
  if (!/^-|\0/.test(name) && name !== '@') {
    const { status, stdout } = await git.run(['check-ref-format', '--branch', name]);
    if (status === 0 && stdout.toString() === `${name}\n`) return;
  }
  throw invalid('invalid-field', `'${name}' is not a valid branch name`, { data: { field: 'branch' } });
}

export async function resolveCommit(git: Git, revision: string): Promise<string | undefined> {
  const [onDisk] = peekObjects(git, [peekRef(git.folders, revision)?.id ?? revision]) ?? [];
  if (onDisk?.type === 'commit') return onDisk.oid;
  const { status, stdout } = await git.run(['rev-parse', '--verify', '-q', '--end-of-options', `${revision}^{commit}`]);
  return status === 0 ? /^[0-9a-f]{40}$/m.exec(stdout.toString())?.[0] : undefined;
}

export function readBranchTip(git: Git, name: string): Promise<string | null> {
  return readRef(git, `refs/heads/${name}`);
}

/** Returns git's complaint if it would not. Of several who create one branch, one succeeds. */
export async function createBranch(git: Git, name: string, commit: string): Promise<string | undefined> {
  const args = ['update-ref', '-m', `branch: Created from ${commit}`, `refs/heads/${name}`, commit, ''];
  const result = await git.run(args, { finishRegardless: true });
  // git can be killed after it has made the branch.
  if (result.status === 0 || (result.status === null && (await readBranchTip(git, name)) === commit)) return undefined;
  const failure = result.status === null ? gitFailure(args, result) : (lockedOut(result) ?? diskFailure(args, result));
  if (failure) throw failure;
  return complaintOf(result);
}

/** Leaves the branch alone unless it is still at `commit`. */
export function deleteBranch(git: Git, name: string, commit: string): Promise<boolean> {
  return swapRefs(git, { ref: `refs/heads/${name}`, from: commit, to: null });
}

/** What `head` changed since it parted from `start`. Nothing if this clone knows of no commit that they share. */
export async function committedSince(git: Git, start: string | null, head: string | null): Promise<TreeChange[]> {
  if (start === null || head === null || start === head) return [];
  const { status, stdout } = await git.run(['merge-base', start, head]);
  if (status !== 0) return [];
  const trees = await git.lines(['rev-parse', `${stdout.toString().trim()}^{tree}`, `${head}^{tree}`]);
  return (await diffTrees(git, [trees as [string, string]])).flat();
}
