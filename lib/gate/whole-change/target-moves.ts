// What has happened to the target while a task was worked on: its own worker moved it, or a force-push took commits off it.

import type { Git } from '../../git/git.js';
import { isAncestor } from '../../git/history.js';
import { commitsMadeIn, type ReflogEntry, readReflog } from '../../git/reflog.js';
import { firstDispatch, recordedTips } from '../../model/attempts.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import { beneath } from '../../project/change.js';
import type { Target } from '../../project/target.js';
import type { Journal } from './journal.js';
import type { Work } from './work.js';

/**
 * The commits of this worktree that the target has, or this clone's own branch of that name, and that are not yet reported.
 * `land` makes new commits, so these got there without it.
 */
export async function ownCommitsOnTarget(
  git: Git,
  target: Target,
  journal: Journal,
  moves: ReflogEntry[],
): Promise<string[]> {
  const own = [...commitsMadeIn(moves)].filter((commit) => !journal.reported.includes(commit));
  if (own.length === 0) return [];
  const input = `${[...own, `^${target.commit}`, `^refs/heads/${target.branch}`].join('\n')}\n`;
  const elsewhere = new Set(await git.lines(['rev-list', '--ignore-missing', '--stdin'], { input }));
  return own.filter((commit) => !elsewhere.has(commit));
}

/**
 * The commits that the target once had, and a force-push took off it, as far as the work can have been built on them. An earlier
 * ground of stacked work counts as such a target.
 */
export async function formerCommits(work: Work, board: Board, task: Task): Promise<Set<string>> {
  const { git, target, change, journal, moves } = work;
  const own = commitsMadeIn(moves);
  const history = board.effectiveHistory(task.uid);
  const met = [...change.commits, ...moves].map(({ commit }) => commit).filter((commit) => !own.has(commit));
  if (met.length + change.underlying.length === 0 && (journal?.base ?? target.commit) === work.base) return new Set();
  const landed = met.filter((commit) => board.entriesBy('landed', commit).some(({ subject }) => subject !== task.uid));
  // An earlier tip may be one that a person took off the target in order to go on with it as this task.
  const since = Math.floor(Date.parse(firstDispatch(history)?.time ?? '') / 1000);
  const reflog = await readReflog(git, target.home ? `refs/remotes/${target.name}` : `refs/heads/${target.branch}`);
  const seen = reflog.filter(({ time }) => time >= since).map(({ commit }) => commit);
  const tips = [...recordedTips(history), ...(journal ? [journal.base] : []), ...seen, ...landed];
  const input = `${[...tips, `^${target.commit}`].join('\n')}\n`;
  const former = await git.lines(['rev-list', '--topo-order', '--ignore-missing', '--stdin'], { input });
  const harmless = (await hasMergedLandings(work, task)) ? beneath(change) : [];
  return new Set(former.filter((commit) => !own.has(commit) && !harmless.includes(commit)));
}

/** Those of the `former` commits that are still in the work's history. Newest first. */
export function droppedCommits({ change }: Work, former: Set<string>): string[] {
  return [...change.commits.map(({ commit }) => commit), ...beneath(change)].filter((commit) => former.has(commit));
}

/**
 * A pull request that others have pushed to is not rebased when the work below it lands. The target is merged in, and the commits
 * below then bring nothing back.
 */
async function hasMergedLandings({ git, head, change }: Work, task: Task): Promise<boolean> {
  if (!task.submission?.pushed || change.underlying.length === 0) return false;
  for (const { task: lower, fate } of change.underlying) {
    const landed = fate === 'landed' && lower.submission?.landing?.commit;
    if (!landed || !(await isAncestor(git, landed, head.commit).catch(() => false))) return false;
  }
  return true;
}
