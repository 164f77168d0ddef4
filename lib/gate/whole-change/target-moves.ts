// What has happened to the target while a task was worked on: its own worker moved it, or a force-push took commits off it.
import type { Git } from '../../git/git.js';
import { commitsMadeIn, type ReflogEntry, readReflog } from '../../git/reflog.js';
import { firstDispatch, recordedTips } from '../../model/attempts.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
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

/** The commits that the work would bring, and that the target once had. Newest first. */
export async function droppedCommits(work: Work, board: Board, task: Task): Promise<string[]> {
  const { git, target, change, journal } = work;
  const own = commitsMadeIn(work.moves);
  const candidates = change.commits.map(({ commit }) => commit).filter((commit) => !own.has(commit));
  if (candidates.length === 0) return [];
  const history = board.effectiveHistory(task.uid);
  const landed = candidates.filter((commit) =>
    board.entriesBy('landed', commit).some(({ subject }) => subject !== task.uid),
  );
  // An earlier tip may be one that a person took off the target in order to go on with it as this task.
  const since = Math.floor(Date.parse(firstDispatch(history)?.time ?? '') / 1000);
  const reflog = await readReflog(git, target.home ? `refs/remotes/${target.name}` : `refs/heads/${target.branch}`);
  const seen = reflog.filter(({ time }) => time >= since).map(({ commit }) => commit);
  const tips = [...recordedTips(history), ...(journal ? [journal.base] : []), ...seen, ...landed];
  const input = `${[...tips, `^${target.commit}`].join('\n')}\n`;
  const dropped = new Set(await git.lines(['rev-list', '--ignore-missing', '--stdin'], { input }));
  return candidates.filter((commit) => dropped.has(commit));
}
