// Lays a snapshot of unfinished code over a clean worktree.
import { lstatSync, writeFileSync } from 'node:fs';
import { refused } from '../errors.js';
import { type Head, readHead, readWorkingTree } from './content.js';
import { type Git, splitNul } from './git.js';
import { diffTrees, isAncestor, type TreeChange } from './history.js';
import { requireObjects } from './objects.js';
import { operationIn } from './operation.js';
import { listPaths } from './path-list.js';
import { pathLabel } from './paths.js';
import { readRef } from './refs.js';
import { type Repository, requireWorktree } from './repository.js';
import { hasConflicts, nulSeparated, SUBMODULE_MODE, type WorkSnapshot, writeTree } from './work-snapshot.js';
import { listWorktrees } from './worktrees.js';

export interface AppliedWork {
  /** False if the worktree had these files already. */
  changed: boolean;
  /** The branch that the worktree is on now, or null if HEAD is detached. */
  branch: string | null;
  /** Puts the files, the index and HEAD back. */
  undo(): Promise<void>;
}

type Position = Pick<Head, 'commit' | 'branch'>;

/**
 * Ends with the snapshot's HEAD, index and working files, or throws and leaves all three as they were. `branch` is the
 * one to be on if HEAD has to move. No commit is lost: a branch is only ever created or moved forward.
 */
export async function applyWork(
  repository: Repository,
  work: WorkSnapshot,
  branch: string | null,
): Promise<AppliedWork> {
  const git = repository.git.with(['-c', 'submodule.recurse=false']);
  const { index, files } = work.trees;
  const head = await readHead(git);
  const { tree, changes } = await readWorkingTree(repository, head);
  const staged = splitNul(await git.bytes(['diff-index', '--cached', '--name-only', '-z', head.tree, '--']));
  const dirty = [...changes.map(({ path }) => path), ...staged];
  const inPlace = tree === files;
  const startIndex = staged.length === 0 ? head.tree : await indexTree(git);
  // An apply that was killed may have got as far as the files and the index, and not HEAD.
  const isHalfway = inPlace && head.commit !== work.head && [files, index].includes(startIndex);
  if (!isHalfway) {
    if (inPlace && (dirty.length > 0 || (head.commit === work.head && index === files)))
      return { changed: false, branch: head.branch, undo: async (): Promise<void> => {} };
    assertNoneOf(dirty, 'this worktree has changes of its own', "commit them, or run 'git stash --include-untracked'");
  }
  await assertFreeToMove(repository, head, work);
  await fetchAbsent(git, work);
  const [incoming = []] = await diffTrees(git, [[tree, files]]);
  assertNoneOf(await inTheWay(repository, incoming), 'ignored files would be overwritten', 'move them away');

  const target = await choosePosition(git, head, { commit: work.head, branch });
  const targetWas = target.branch === null ? null : await readRef(git, `refs/heads/${target.branch}`);
  const restoreFiles = async (): Promise<void> => {
    await git.bytes(['read-tree', '--reset', files]);
    await git.bytes(['read-tree', '--reset', '-u', tree]);
    await git.bytes(['read-tree', '--reset', startIndex]);
  };
  try {
    await (inPlace ? git.bytes(['read-tree', '--reset', files]) : switchFiles(git, tree, files));
    await writeExactBytes(repository, work);
    await git.bytes(['read-tree', '--reset', index]);
    await git.run(['update-index', '-q', '--refresh']);
    if ((await readWorkingTree(repository, head)).tree !== files) {
      throw refused('content-differs', "the carried files did not come out as the sender's, so they were taken back", {
        hint: 'check that both sides have the same ignored files, filters, submodule commits and sparse checkout',
      });
    }
  } catch (error) {
    await restoreFiles();
    throw error;
  }
  const undo = async (): Promise<void> => {
    // Whatever was edited since is someone's work, and stays.
    if ((await readWorkingTree(repository, head)).tree !== files) return;
    await restoreFiles();
    await moveHead(git, head);
    if (target.branch !== null) await setBranch(git, target.branch, targetWas);
  };
  try {
    await moveHead(git, target);
  } catch (error) {
    // It takes two steps, and the first may have been made.
    await undo();
    throw error;
  }
  return { changed: true, branch: target.branch, undo };
}

/** Empty while there are conflicts, which no tree can hold. */
async function indexTree(git: Git): Promise<string> {
  return (await hasConflicts(git)) ? '' : writeTree(git);
}

function assertNoneOf(paths: Buffer[], problem: string, remedy: string): void {
  const labels = [...new Set(paths.map(pathLabel))];
  if (labels.length === 0) return;
  throw refused('dirty-target', `cannot apply the carried work: ${problem}: ${listPaths(labels)}`, {
    data: { paths: labels },
    hint: `${remedy}, or use a new worktree; then run the command again`,
  });
}

async function assertFreeToMove({ git, gitDir }: Repository, head: Head, work: WorkSnapshot): Promise<void> {
  const operation = operationIn({ gitDir });
  if (operation) {
    throw refused(
      'busy-target',
      `cannot apply the carried work: this worktree is in the middle of 'git ${operation}'`,
      {
        hint: 'finish or abort that, or use a new worktree; then run the command again',
      },
    );
  }
  if (head.branch !== null || head.commit === null || work.head === null) return;
  const kept = [work.head, '--branches', '--tags', '--remotes'];
  if ((await git.text(['rev-list', '-1', head.commit, '--not', ...kept, '--'])) === '') return;
  throw refused('detached-commits', 'cannot apply the carried work: HEAD is detached, at commits that no branch has', {
    data: { commit: head.commit },
    hint: "keep them with 'git branch NAME', and run the command again",
  });
}

/** git overwrites ignored files without a word, and in a clean worktree every untracked file is an ignored one. */
async function inTheWay(repository: Repository, incoming: TreeChange[]): Promise<Buffer[]> {
  const root = Buffer.from(`${requireWorktree(repository)}/`);
  const leaving = new Set(incoming.filter(({ after }) => !after).map(({ path }) => path.toString('latin1')));
  const found: Buffer[] = [];
  for (const { path, before, after } of incoming) {
    if (before || after?.mode === SUBMODULE_MODE) continue;
    for (const step of stepsTo(path)) {
      const stats = lstatSync(Buffer.concat([root, step]), { throwIfNoEntry: false });
      if (stats?.isDirectory() && step.length < path.length) continue;
      if (stats?.isDirectory()) {
        const args = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', step.toString()];
        found.push(...splitNul(await repository.git.bytes(args)));
      } else if (stats && !leaving.has(step.toString('latin1'))) found.push(step);
      break;
    }
  }
  return found;
}

/** 'a', 'a/b' and 'a/b/c' for 'a/b/c'. */
function* stepsTo(path: Buffer): Iterable<Buffer> {
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) yield path.subarray(0, end);
  yield path;
}

/** In a partial clone, a plain `git fetch` may have brought the snapshot's commits without their files. */
async function fetchAbsent(git: Git, { commit, head }: WorkSnapshot): Promise<void> {
  await git.bytes(['rev-list', '--objects', '--quiet', commit, ...(head ? [`^${head}`] : []), '--'], { network: true });
}

async function switchFiles(git: Git, from: string, to: string): Promise<void> {
  await git.run(['update-index', '-q', '--refresh']);
  // As in any checkout, a partial clone fetches the files that it has never needed before.
  await git.bytes(['read-tree', '-m', '-u', from, to], { network: true });
}

/** Gives files the sender's line endings, unless git would then see other content here than it saw there. */
async function writeExactBytes(repository: Repository, { trees }: WorkSnapshot): Promise<void> {
  const { git } = repository;
  if (trees.exact === trees.files) return;
  const [differences = []] = await diffTrees(git, [[trees.files, trees.exact]]);
  // Only over regular files that git has just checked out, so that no snapshot can write through a link.
  const files = differences.filter(
    ({ before, after }) => before?.mode.startsWith('100') && before.mode === after?.mode,
  );
  const root = Buffer.from(`${requireWorktree(repository)}/`);
  const blobs = await requireObjects(
    git,
    files.map(({ after }) => after?.oid as string),
  );
  for (const [at, { path }] of files.entries()) writeFileSync(Buffer.concat([root, path]), blobs[at]?.bytes as Buffer);
  const input = nulSeparated(files.map(({ path }) => path));
  await git.bytes(['-c', 'core.safecrlf=false', 'update-index', '-z', '--stdin'], { input });
  if ((await writeTree(git)) !== trees.files) await git.bytes(['read-tree', '--reset', '-u', trees.files]);
}

/** The sender's branch if it is free to take, else the present one if it can move forward, else a detached HEAD. */
async function choosePosition(git: Git, head: Head, { commit, branch }: Position): Promise<Position> {
  if (commit === null || commit === head.commit) return head;
  const canReach = async (from: string | null): Promise<boolean> => from === null || isAncestor(git, from, commit);
  if (branch !== null && branch !== head.branch) {
    const isName =
      (await git.run(['check-ref-format', `refs/heads/${branch}`])).status === 0 && !/^(-|HEAD$)/.test(branch);
    const isFree = isName && !(await listWorktrees(git)).some((worktree) => worktree.branch === branch);
    if (isFree && (await canReach(await readRef(git, `refs/heads/${branch}`)))) return { commit, branch };
  }
  return { commit, branch: (await canReach(head.commit)) ? head.branch : null };
}

async function moveHead(git: Git, { commit, branch }: Position): Promise<void> {
  if (branch === null) {
    await git.bytes(['update-ref', '-m', 'handoff: apply', '--no-deref', 'HEAD', commit as string]);
    return;
  }
  await setBranch(git, branch, commit);
  await git.bytes(['symbolic-ref', '-m', 'handoff: apply', 'HEAD', `refs/heads/${branch}`]);
}

async function setBranch(git: Git, branch: string, commit: string | null): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await git.bytes(['update-ref', '-m', 'handoff: apply', ...(commit ? [ref, commit] : ['-d', ref])]);
}
