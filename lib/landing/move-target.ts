// The ways to move the target: at the home remote, in the worktree that has it checked out, or as a bare ref.
import { join } from 'node:path';
import { refused } from '../errors.js';
import { readFileIfPresent } from '../files.js';
import { complaintOf, type Git } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { readRef, readSymbolicRef, swapRefs } from '../git/refs.js';
import type { Repository } from '../git/repository.js';
import { type PushOutcome, pushRefs } from '../git/transport.js';
import { gitIn, locateWorktrees } from '../git/worktrees.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { branchMoved, branchRefused } from '../ledger/sync/alongside.js';
import type { Home } from '../ledger/sync/home.js';
import { fetchTarget, type Target } from '../project/target.js';

/** Moves the target to a commit that descends from it, with no word in the ledger. */
export async function moveTarget(context: Context, target: Target, to: string): Promise<void> {
  const { repository } = context;
  const { home, branch, commit } = target;
  if (home) {
    await pushTarget(context, home, target, to);
    await orWarn(context, `your own '${branch}' was not updated`, () => follow(repository, home, target, to));
    return;
  }
  const ref = `refs/heads/${branch}`;
  const checkout = await checkoutOf(repository, branch);
  if (checkout) await fastForward(checkout, target, to);
  else if (!(await swapRefs(repository.git, { ref, from: commit, to }))) throw branchMoved(ref);
}

/** A git that runs in the worktree where the branch is checked out, if there is one. */
export async function checkoutOf(repository: Repository, branch: string): Promise<Git | undefined> {
  const worktrees = (await locateWorktrees(repository)).filter(({ gitDir, prunable }) => gitDir && !prunable);
  const rebasing = worktrees.find(({ gitDir }) => isRebasing(gitDir as string, branch));
  if (rebasing) {
    throw refused('target-busy', `'${branch}' is being rebased in '${rebasing.path}'`, {
      data: { path: rebasing.path },
      hint: "finish or abort that rebase; then run 'git handoff land'",
    });
  }
  const worktree = worktrees.find((each) => each.branch === branch);
  return worktree && gitIn(repository, { path: worktree.path, gitDir: worktree.gitDir as string });
}

/** A rebase detaches HEAD, and its abort would put the branch back where it was, without what landed meanwhile. */
function isRebasing(gitDir: string, branch: string): boolean {
  return ['rebase-merge', 'rebase-apply'].some(
    (folder) =>
      readFileIfPresent(join(gitDir, folder, 'head-name'))
        ?.toString()
        .trim() === `refs/heads/${branch}`,
  );
}

/** git leaves a person's edits in place, and refuses if one is in the way. Nothing is stashed, and no ignored file is lost. */
export async function fastForward(
  git: Git,
  { branch, commit }: Pick<Target, 'branch' | 'commit'>,
  to: string,
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const [head, from] = await Promise.all([readSymbolicRef(git, 'HEAD'), readRef(git, ref)]);
  if (head !== ref || from !== commit) throw branchMoved(ref);
  // The settings of `git merge` could make it do something else: squash, stash, or refuse an unsigned commit.
  const flags = [
    '--quiet',
    '--ff-only',
    '--no-squash',
    '--no-autostash',
    '--no-overwrite-ignore',
    '--no-verify-signatures',
  ];
  const result = await git.run(['-c', 'maintenance.auto=false', 'merge', ...flags, to], {
    network: true,
    finishRegardless: true,
  });
  const now = await readRef(git, ref);
  if (now !== null && (await isAncestor(git, to, now))) return;
  if (now !== commit) throw branchMoved(ref);
  throw refused(
    'target-busy',
    `'${branch}' is checked out in '${git.cwd}', and git would not update it: ${complaintOf(result)}`,
    {
      data: { path: git.cwd },
      hint: "commit or move the edits that are in the way, or switch that worktree to another branch; then run 'git handoff land'",
    },
  );
}

export async function pushTarget(context: Context, home: Home, { branch, commit }: Target, to: string): Promise<void> {
  const { git } = context.repository;
  const ref = `refs/heads/${branch}`;
  // The lease forces nothing, as `to` descends from it. It keeps the push from undoing a rewind of the target.
  const [{ status, detail }] = (await pushRefs(git, home.remote, [{ ref, to, lease: commit }], home.timeoutMs)) as [
    PushOutcome,
  ];
  if (status === 'accepted') return;
  if (status === 'declined') throw branchRefused(home, ref, detail);
  if (await isAncestor(git, to, (await fetchTarget(context)).commit)) return;
  throw status === 'outrun' ? branchMoved(ref) : home.unreachable(detail);
}

/** Brings this clone's own branch along if that loses nothing, so that the next worktree made from it has the landed code. */
export async function follow(
  repository: Repository,
  home: Home,
  { branch, commit }: Target,
  to: string,
): Promise<void> {
  const { git } = repository;
  const ref = `refs/heads/${branch}`;
  const tracking = `refs/remotes/${home.remote}/${branch}`;
  const [own, fetched] = await Promise.all([readRef(git, ref), readRef(git, tracking)]);
  if (fetched === commit && to !== commit) await swapRefs(git, { ref: tracking, from: commit, to });
  if (own === null || own === to || !(await isAncestor(git, own, to))) return;
  const checkout = await checkoutOf(repository, branch);
  if (checkout) await fastForward(checkout, { branch, commit: own }, to);
  else await swapRefs(git, { ref, from: own, to });
}
