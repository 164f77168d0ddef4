// Work that is in the stash. All worktrees share it, so `git stash pop` may take another worker's entry, or a person's.
import { type Git, splitNul } from '../../git/git.js';
import { readKeptStashes } from '../../git/kept-refs.js';
import { changedPaths, mergeInto } from '../../git/merge.js';
import { readObjects } from '../../git/objects.js';
import { pathLabel } from '../../git/paths.js';
import { type ReflogEntry, readReflog, switchIn } from '../../git/reflog.js';
import { readRef } from '../../git/refs.js';
import { shortId } from '../../views/text.js';
import type { Facts } from './flaws.js';
import type { Journal } from './journal.js';
import { branchesVisited } from './left-behind.js';
import { suspectsAmong } from './litter.js';
import type { Work } from './work.js';

/** The repository's entries, and then those that a confined agent has made in this worktree. */
export async function readStashes(git: Git, gitDir: string): Promise<ReflogEntry[]> {
  const shared = (await readRef(git, 'refs/stash')) ? await readReflog(git, 'refs/stash') : [];
  return [...shared, ...(await readKeptStashes(git, gitDir))];
}

export async function stashFacts(work: Work, journal: Journal): Promise<Facts> {
  const listed = await readStashes(work.git, work.gitDir);
  const gone = journal.stashes.filter(({ commit }) => !listed.some((each) => each.commit === commit));
  const changed = new Set(work.changes.map(({ path }) => pathLabel(path)));
  const stashed: string[] = [];
  const lostStashes: string[] = [];
  const takenStashes: string[] = [];
  for (const stash of listed.filter((each) => isOwn(work, journal, each))) {
    if (!(await isApplied(work, stash))) stashed.push(shortId(stash.commit));
  }
  for (const stash of gone) {
    const id = shortId(stash.commit);
    // `git gc` may have removed it.
    const paths = await pathsOf(work.git, stash).catch(() => []);
    if (paths.length === 0) continue;
    const changesAll = paths.every((path) => changed.has(path));
    if (!isOwn(work, journal, stash)) {
      if (changesAll && (await isApplied(work, stash))) takenStashes.push(id);
      continue;
    }
    // A worker that pops its stash goes on to edit it, so the files need not match.
    if (!changesAll && !journal.reported.includes(id) && !(await isApplied(work, stash))) lostStashes.push(id);
  }
  return { stashed, lostStashes, takenStashes };
}

/** A stash names the branch and the commit that it was made on. */
function isOwn({ moves }: Work, journal: Journal, { action, parents, time }: ReflogEntry): boolean {
  const branch = /^(?:WIP on|On) ([^:]+):/.exec(action)?.[1] ?? action;
  const wasDetached = moves.some((move) => switchIn(move) || move.action.includes('(start)'));
  const wasOnBranch = [
    ...branchesVisited(journal, moves),
    ...(wasDetached ? ['(no branch)', 'autostash'] : []),
  ].includes(branch);
  const wasAtCommit = parents[0] === journal.head || moves.some(({ commit }) => commit === parents[0]);
  return wasOnBranch && wasAtCommit && time >= Math.floor((journal.attempts[0]?.start ?? 0) / 1000);
}

async function pathsOf(git: Git, stash: ReflogEntry): Promise<string[]> {
  const edited = await changedPaths(git, stash.parents[0] as string, stash.commit);
  return [...edited, ...(await untrackedIn(git, stash)).keys()];
}

/** The files that `git stash -u` keeps in a third parent, less any litter, each with its blob. */
async function untrackedIn(git: Git, { parents }: ReflogEntry): Promise<Map<string, string>> {
  if (!parents[2]) return new Map();
  const rows = splitNul(await git.bytes(['ls-tree', '-r', '-z', parents[2]]));
  const files = rows.map((row): [string, string] => [
    pathLabel(row.subarray(row.indexOf(9) + 1)),
    row.toString('latin1', 12, 52),
  ]);
  const litter = suspectsAmong(files.map(([path]) => path));
  return new Map(files.filter(([path]) => !litter.some((each) => path === each || path.startsWith(`${each}/`))));
}

async function isApplied({ git, head }: Work, stash: ReflogEntry): Promise<boolean> {
  const merged = await mergeInto(git, head.tree, stash.parents.slice(0, 1), stash.commit);
  if (merged.tree !== head.tree || merged.conflicts.length > 0) return false;
  const untracked = [...(await untrackedIn(git, stash))];
  const present = await readObjects(
    git,
    untracked.map(([path]) => `${head.tree}:${path}`),
  );
  return untracked.every(([, blob], index) => present[index]?.oid === blob);
}
