// Keeps a former holder from pushing over the work of whoever has the task now.
import { refused } from '../errors.js';
import type { Author } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { holds, isSameWorker } from '../model/holder.js';
import type { Claim, Run, Task } from '../model/state.js';

/**
 * Everyone pushes to these branches, so they are fenced only for a worker whose task passed to someone else unfinished.
 */
const TRUNKS = new Set(['main', 'master', 'trunk']);
const HANDED_OVER = new Set<Run['outcome']>(['yielded', 'interrupted', 'displaced', 'set-aside']);

/** Whether a task of this worktree uses one of the branches. If so, the home remote may know of a newer holder. */
export function concernsBranches(board: Board, caller: Author, branches: string[]): boolean {
  const local = caller.worktree ? board.tasksIn(caller.worktree) : [];
  return local.some(({ branch }) => branch !== null && branches.includes(branch));
}

export function assertMayPush(board: Board, caller: Author, branches: string[]): void {
  const claimed = [...board.queue('claimed')];
  const ownBranches = claimed.filter((task) => holds(caller, task)).map(({ claim }) => claim?.branch);
  const fenced = branches.filter((branch) => !ownBranches.includes(branch));
  // Only a later claim has a former holder, unless a first claim was set aside. Such a task is listed under its
  // worktree.
  const uids = [
    ...claimed.filter(({ claim }) => claim?.generation !== 1),
    ...(caller.worktree ? board.tasksIn(caller.worktree) : []),
  ].map(({ uid }) => uid);
  for (const task of fenced.length > 0 ? board.tasks(new Set(uids)) : []) {
    const { claim, name } = task;
    const branch = claim && fenced.find((each) => lostBranch(caller, task, claim, each));
    if (!branch) continue;
    throw refused(
      'branch-fenced',
      `cannot push '${branch}': you no longer hold '${name}', and '${claim.holder.agent}' does`,
      {
        data: { task: name, branch, holder: claim.holder.agent },
        hint: `push your commits to another branch, or run 'git handoff claim ${name} --takeover --reason TEXT'`,
      },
    );
  }
}

/**
 * Whether the caller held the task on this branch and has lost it. A push has no `--as`, so a former holder is also
 * recognised by the worktree.
 */
function lostBranch(caller: Author, task: Task, { holder }: Claim, branch: string): boolean {
  const isHere = (author: Author): boolean => author.key === caller.key && author.worktree === caller.worktree;
  const wasCaller = ({ holder: former }: Run): boolean =>
    isSameWorker(caller, former) || (isHere(former) && !isHere(holder));
  const run = holds(caller, task) ? undefined : task.runs.findLast(wasCaller);
  return (
    run !== undefined &&
    [run.branch, task.branch].includes(branch) &&
    (!TRUNKS.has(branch) || HANDED_OVER.has(run.outcome))
  );
}
