// Puts right what needs no decision by the worker. Each mend makes one commit of the work, so that nothing of what it takes
// out is left in the history that is shared and may land.
import { type Findings, readMoves } from '../../gate/whole-change/facts.js';
import type { Facts, MendableFlaw } from '../../gate/whole-change/flaws.js';
import type { Work } from '../../gate/whole-change/work.js';
import { commitIndex, commitMerge, isRunsOwn, RUN_TRAILER } from '../../git/commit-work.js';
import { withoutHooks } from '../../git/hooks.js';
import { type Merge, mergeInto, type Person } from '../../git/merge.js';
import { creditsOf, describeChange, messageOf } from '../../project/landed-message.js';
import { listOf } from '../../views/text.js';
import { allowReplacingBranch } from './merge-branch.js';
import type { TaskWorktree } from './task-worktree.js';

/** Returns what the worker must still look at. */
type Mend = (worktree: TaskWorktree, work: Work, findings: Findings) => Promise<Facts>;

export const MENDS: Record<MendableFlaw, Mend> = {
  async broughtBack(worktree, work, { dropped }) {
    const { git, target, head, change } = work;
    // With the dropped commits as its history, the target counts as having taken their changes out.
    const history = new Set([target.commit, ...dropped, ...change.underlying.map(({ commit }) => commit)]);
    const merge = await mergeInto(git, target.tree, [...history], head.commit);
    const wasStacked = target.on || change.underlying.some(({ commit }) => dropped.includes(commit));
    const what = wasStacked ? 'what it was built on has changed' : `${target.name} was rewritten`;
    worktree.run.tell(worktree.task.name, `${what}, so the work has been moved onto what it is now`);
    await allowReplacingBranch(worktree);
    return { newConflicts: await rebuild(worktree, without(work, dropped), merge, target.commit) };
  },

  async undone(worktree, work, { undoing, dropped }) {
    if (!undoing) return {};
    const { paths, restored, isAccident, tip } = undoing;
    worktree.run.tell(
      worktree.task.name,
      `it would have undone changes of ${work.target.name}, which are put back: ${listOf(paths)}`,
    );
    return {
      newConflicts: await rebuild(worktree, without(work, dropped), restored, tip),
      restored: isAccident ? [] : paths,
    };
  },

  async absorbed(worktree, work) {
    await commitIndex(worktree.repository, squashed(worktree, work, worktree.journal.base));
    return {};
  },

  async litter(worktree, work, { facts }) {
    const input = (facts.litter ?? []).map((path) => `${path}\0`).join('');
    const remove = [
      'rm',
      '--quiet',
      '-r',
      '--cached',
      '--force',
      '--sparse',
      '--pathspec-from-file=-',
      '--pathspec-file-nul',
    ];
    await withoutHooks(worktree.repository).bytes(['--literal-pathspecs', ...remove], { input });
    await squash(worktree, work);
    return {};
  },

  async untidyHistory(worktree, work) {
    await squash(worktree, work);
    return {};
  },
};

/** Replaces the task's commits with one commit of the index. */
export async function squash(worktree: TaskWorktree, work: Work, message?: string): Promise<void> {
  const commit = squashed(worktree, work, work.base);
  await commitIndex(worktree.repository, { ...commit, message: message ?? commit.message });
}

/** Records that the files have all of the target up to `tip`, so that HEAD's moves so far are not looked at again. */
export async function markInStep({ repository, journal }: TaskWorktree, tip: string): Promise<void> {
  journal.base = tip;
  journal.mendedMoves = (await readMoves(repository, journal)).length;
}

function without(work: Work, dropped: string[]): Work {
  const commits = work.change.commits.filter(({ commit }) => !dropped.includes(commit));
  const underlying = work.change.underlying.filter(({ commit }) => !dropped.includes(commit));
  return { ...work, change: { ...work.change, commits, underlying } };
}

async function rebuild(worktree: TaskWorktree, work: Work, merge: Merge, tip: string): Promise<string[]> {
  const { repository, journal, place } = worktree;
  const conflicts = await commitMerge(repository, { ...merge, ...squashed(worktree, work, tip) }, tip);
  await place.updateSubmodules();
  await markInStep(worktree, tip);
  journal.conflicts.push(...conflicts);
  return conflicts;
}

/** It keeps the worker's own words and name, and the commits of other tasks that the work is built on. */
function squashed(
  { task }: TaskWorktree,
  { change }: Work,
  parent: string,
): { parents: string[]; message: string; author?: Person } {
  const plain = change.commits.filter(({ parents }) => parents.length === 1);
  const written = plain.filter((commit) => !isRunsOwn(commit));
  // The first commit is the worker's, while a later one may be a reviewer's.
  const first = plain.slice(-1);
  const description = describeChange({ title: task.definition.title, results: [], commits: change.commits });
  const trailers = written.length > 0 ? creditsOf([...first, ...written]) : [RUN_TRAILER];
  const author = first[0]?.author;
  return {
    parents: [...new Set([parent, ...change.underlying.map(({ commit }) => commit)])],
    message: messageOf(description, trailers),
    author: author && { name: author.name, email: author.email },
  };
}
