// Landed tasks whose change a force-push has taken off the target. Nothing is stored, so a target that is restored
// needs no further step.

import type { Git } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { readObjects } from '../git/objects.js';
import type { Repository } from '../git/repository.js';
import { isShallow } from '../git/transport.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import { type LostLanding, withoutSurvivors } from './surviving-changes.js';
import { findTarget, type Target } from './target.js';

/** How many of the latest finished tasks are looked at, so that the cost is the same in a store of any size. */
const SEARCHED_TASKS = 1000;

/**
 * `isFetched` says that the target was fetched after the board was read. Otherwise it may be older than a landing, and
 * a task is named only where this clone can tell the difference. An intact target costs at most one git process.
 */
export async function findDropped(
  git: Git,
  board: Board,
  target: Target,
  { isFetched }: { isFetched: boolean },
): Promise<Task[]> {
  const landings = latestLandings(board).filter(({ landed }) => landed.target === target.branch);
  const doubtful = landings.filter(({ landed }) => landed.commit !== target.commit && landed.tested !== target.commit);
  if (doubtful.length === 0) return [];
  const commits = doubtful.map(({ landed }) => landed.commit);
  const unreached = await commitsOutside(git, commits, [target.commit]);
  if (unreached?.size === 0) return [];

  const objects = await readObjects(git, commits);
  const present = commits.filter((_, index) => objects[index]);
  const outside = unreached ?? (await commitsOutside(git, present, [target.commit])) ?? new Set();
  // A shallow clone lacks old commits that the target does have.
  const lacksHistory = present.length < commits.length && (await isShallow(git));
  const isLost = (commit: string): boolean =>
    commits.includes(commit) && (present.includes(commit) ? outside.has(commit) : !lacksHistory);
  const lost: LostLanding[] = [];
  let isTargetNewer = isFetched || target.home === null;
  for (const { uid, landed } of landings) {
    const isPresent = present.includes(landed.commit);
    // A target that has a later landing, or that knew of this one, is no older than this one and all before it.
    isTargetNewer ||= !isLost(landed.commit) || (isPresent && (await hasMovedAway(git, target, landed.commit)));
    if (isTargetNewer && isLost(landed.commit)) lost.push({ task: board.requireTask(uid), landing: landed, isPresent });
  }
  return lost.length > 0 ? withoutSurvivors(git, board, target, lost.toReversed()) : [];
}

/** The latest first. */
export function latestLandings(board: Board): { uid: string; landed: LostLanding['landing'] }[] {
  const landings: ReturnType<typeof latestLandings> = [];
  let searched = 0;
  for (const { uid, landed } of board.queue('done')) {
    if (++searched > SEARCHED_TASKS) break;
    if (landed) landings.push({ uid, landed });
  }
  return landings;
}

/** The commits that `commits` reach and `tips` do not. Undefined if this clone lacks one of those named. */
async function commitsOutside(git: Git, commits: string[], tips: string[]): Promise<Set<string> | undefined> {
  const input = [...commits, ...tips.map((tip) => `^${tip}`)].map((line) => `${line}\n`).join('');
  const { status, stdout } = await git.run(['rev-list', '--stdin'], { input });
  return status === 0 ? new Set(stdout.toString().split('\n').filter(Boolean)) : undefined;
}

/** Whether this clone's copy of the target has gone another way than `commit`, or once had it, and is not just behind. */
async function hasMovedAway(git: Git, target: Target, commit: string): Promise<boolean> {
  if (!(await isAncestor(git, target.commit, commit))) return true;
  const reflog = await git.run(['rev-list', '--walk-reflogs', `refs/remotes/${target.name}`, '--']);
  const earlierTips = reflog.stdout.toString().split('\n').filter(Boolean);
  return (await commitsOutside(git, [commit], earlierTips))?.size === 0;
}

/** The dropped tasks by the target as this clone last fetched it. It uses no network. */
export async function droppedAsFetched(repository: Repository, board: Board): Promise<Task[]> {
  const target = board.hasAny('landed') && (await findTarget(repository));
  return target ? findDropped(repository.git, board, target, { isFetched: false }) : [];
}
