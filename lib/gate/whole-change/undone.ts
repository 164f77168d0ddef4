// Finds work whose history has a newer target than its files have, as after `git reset --soft origin/main`. A merge would
// take the difference for the task's own change, and undo what others landed. Only what the target got while the worker
// ran is looked at, so a task can revert anything that its worker was started with.

import { join } from 'node:path';
import type { Git } from '../../git/git.js';
import { diffTrees, isAncestor } from '../../git/history.js';
import { changedPaths, type Merge, mergeBase, mergeCommits, plumbingCommit } from '../../git/merge.js';
import { readObjects } from '../../git/objects.js';
import { pathLabel } from '../../git/paths.js';
import { withScratchFolder } from '../../git/scratch.js';
import { nulSeparated, writeTree } from '../../git/work-snapshot.js';
import type { Journal } from './journal.js';
import { droppedCommits } from './target-moves.js';
import type { Work } from './work.js';

/** A rewrite may drop a whole history, whose newest commits stand for the rest. */
const MOST_TIPS = 20;

export interface Undoing {
  paths: string[];
  /** The newest commit of the target that the work's history has. */
  tip: string;
  /** The work with the target's changes put back. */
  restored: Merge;
  /** Whether it can only be an accident. Otherwise the worker may have meant it. */
  isAccident: boolean;
}

/** The three versions of a file: at the tip that the worker was given, at the newer tip, and in the work. */
export interface Versions {
  given: string;
  newer: string;
  own: string;
}

/** Whether the work lacks a line that the target added, or still has one that the target removed. */
export function lacksLines({ given, newer, own }: Versions): boolean {
  const [before, after, actual] = [given, newer, own].map(countLines) as [LineCounts, LineCounts, LineCounts];
  return [...before.keys(), ...after.keys()].some((line) => {
    const wanted = after.get(line) ?? 0;
    const change = wanted - (before.get(line) ?? 0);
    return change * (wanted - (actual.get(line) ?? 0)) > 0;
  });
}

type LineCounts = Map<string, number>;

function countLines(text: string): LineCounts {
  const counts: LineCounts = new Map();
  for (const line of text.split('\n')) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** `former` are the commits that a force-push took off the target. */
export async function undoingIn(
  work: Work,
  journal: Journal,
  former: Set<string>,
): Promise<Undoing | 'absorbed' | undefined> {
  const { git, head, target, change } = work;
  const dropped = droppedCommits(work, former);
  // Stacked work that has met a newer target is moved back onto its ground, which leaves nothing of the target's to undo.
  if (target.on && dropped.length > 0) return undefined;
  const isPlain = change.underlying.length === 0 && dropped.length === 0;
  const newer = isPlain ? work.base : await mergeBase(git, head.commit, [target.commit, ...dropped]);
  if (!newer) return undefined;
  const { given, wasReset, isRewritten } = await originOf(work, journal, newer, former);
  if (newer === given || !(await readObjects(git, [given]))[0]) return undefined;
  if (!isRewritten && (await isAncestor(git, newer, given)))
    return (await hasAbsorbed(work, journal.base)) ? 'absorbed' : undefined;

  const theirs = await plumbingCommit(git, `${newer}^{tree}`, [given], 'The target');
  const ours = await plumbingCommit(git, head.tree, [given], 'The work');
  const merge = await mergeCommits(git.with(['-c', 'merge.conflictStyle=merge']), ours, theirs);
  if (merge.tree === head.tree && merge.conflicts.length === 0) return undefined;

  // A merge or a rebase shows its worker each conflict. After a reset, or a rewrite of the target, nothing has.
  const isUnseen = isRewritten || wasReset;
  const differing = new Set([...(await changedPaths(git, head.tree, merge.tree)), ...merge.conflicts]);
  for (const path of await revertedPaths(work)) differing.delete(path);
  const paths: string[] = [];
  for (const path of differing) {
    const [before = '', after = '', own = '', merged = ''] = await textsAt(
      git,
      [given, newer, head.tree, merge.tree],
      path,
    );
    // Where only a mode or the order of lines has changed, the lines tell nothing.
    const isLacking = own === before || lacksLines({ given: before, newer: after, own });
    const isResolved = merge.conflicts.includes(path) && !isUnseen && ownSideOf(merged, ours, theirs, own) === own;
    if (isLacking && !isResolved) paths.push(path);
  }
  if (paths.length === 0) return undefined;
  const restored = {
    tree: await takePaths(git, head.tree, merge.tree, paths),
    conflicts: merge.conflicts.filter((path) => paths.includes(path)),
  };
  const incoming = await changedPaths(git, given, newer);
  return { paths, tip: newer, restored, isAccident: isUnseen && incoming.every((path) => paths.includes(path)) };
}

interface Origin {
  /** A commit with all that the files are known to have had of the target. */
  given: string;
  /** Whether HEAD came to the newer tip by a reset, which may have left the files as they were. */
  wasReset: boolean;
  /** Whether `given` has commits that the target has lost. A rebase makes copies of those, which pass for the task's own. */
  isRewritten: boolean;
}

async function originOf(work: Work, journal: Journal, newer: string, former: Set<string>): Promise<Origin> {
  const { git, target, moves } = work;
  const positions = [journal.head, ...moves.map(({ commit }) => commit)];
  const reset = moves.findIndex(
    ({ action, commit }, index) =>
      index >= journal.mendedMoves && action.startsWith('reset:') && commit === newer && positions[index] !== newer,
  );
  // The worker may have gone back behind the tip that it was given, and have reset from there.
  const beforeReset =
    reset < 0 ? undefined : await mergeBase(git, positions[reset] as string, [journal.base]).catch(() => undefined);
  let given = beforeReset ?? journal.base;
  let isRewritten = former.has(given);
  if (former.size > 0) {
    const visited = positions.slice(journal.mendedMoves, reset < 0 ? undefined : reset + 1);
    const input = `${[...visited, `^${target.commit}`, `^${newer}`].join('\n')}\n`;
    const left = await git.lines(['rev-list', '--topo-order', '--stdin'], { input });
    for (const commit of left.filter((each) => former.has(each)).slice(0, MOST_TIPS)) {
      isRewritten = true;
      if (await isAncestor(git, commit, given)) continue;
      const { tree } = await mergeCommits(git, given, commit);
      given = await plumbingCommit(git, tree, [given, commit], 'What the files have had');
    }
  }
  return { given, wasReset: reset >= 0, isRewritten };
}

/** A reset that went back too far makes some of the target's commits part of the task's own. */
async function hasAbsorbed({ git, head, change }: Work, given: string): Promise<boolean> {
  if (change.commits.length === 0) return false;
  const { tree, conflicts } = await mergeCommits(git, head.commit, given);
  return tree === head.tree && conflicts.length === 0;
}

/** The tree `into`, with some paths as `from` has them. */
async function takePaths(git: Git, into: string, from: string, paths: string[]): Promise<string> {
  const [changes = []] = into === from ? [] : await diffTrees(git, [[into, from]]);
  const entries = changes
    .filter(({ path }) => paths.includes(pathLabel(path)))
    .map(({ path, after }) => Buffer.concat([Buffer.from(`${after?.mode ?? 0} ${after?.oid ?? into}\t`), path]));
  return withScratchFolder(async (folder) => {
    const settings = ['core.splitIndex=false', 'index.sparse=false', 'core.fsmonitor=false'].flatMap((each) => [
      '-c',
      each,
    ]);
    const index = git.with(settings, { GIT_INDEX_FILE: join(folder, 'index') });
    await index.bytes(['read-tree', into]);
    await index.bytes(['update-index', '-z', '--index-info'], { input: nulSeparated(entries) });
    return writeTree(index);
  });
}

/** `git revert` says in its message what it undoes, so that is meant. */
async function revertedPaths({ git, change }: Work): Promise<string[]> {
  const named = change.commits.flatMap(
    ({ message }) => /^This reverts commit ([0-9a-f]{40})/m.exec(message)?.[1] ?? [],
  );
  const paths = await Promise.all(named.map((commit) => changedPaths(git, `${commit}^`, commit).catch(() => [])));
  return paths.flat();
}

/** A file that is absent, and a submodule, count as empty. */
async function textsAt(git: Git, trees: string[], path: string): Promise<string[]> {
  const objects = await readObjects(
    git,
    trees.map((tree) => `${tree}:${path}`),
  );
  return objects.map((object) => object?.bytes.toString('latin1') ?? '');
}

/** A merged file with each conflict decided for the work. A conflict without markers has been decided by the file `own`. */
function ownSideOf(merged: string, ours: string, theirs: string, own: string): string {
  const conflict = new RegExp(`^<+ ${ours}[^\\n]*\\n([^]*?)^=+\\r?\\n[^]*?^>+ ${theirs}[^\\n]*\\n`, 'gm');
  return merged.includes(theirs) ? merged.replace(conflict, '$1') : own;
}
