// Finds the conflicts that landing would meet, by merging the tasks' committed work in memory.
import type { BranchConflict, BranchScan } from '../../generated/types.js';
import { resolveCommit } from '../../git/branches.js';
import { scratchGit } from '../../git/content.js';
import type { Git } from '../../git/git.js';
import { changedPaths, mergeCommits, plumbingCommit } from '../../git/merge.js';
import { withScratchFolder } from '../../git/scratch.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import type { Board } from '../../model/board.js';
import { stageOf } from '../../model/stage.js';
import type { HandoffEntry, Task } from '../../model/state.js';
import { baseOf, mergeChange, readChange } from '../../project/change.js';
import { requireTarget, type Target } from '../../project/target.js';
import { isEvidence } from '../../views/entries.js';

interface Work {
  task: string;
  commit: string;
  /** Its own commits, and the queued ones that it is built on. */
  commits: Set<string>;
  paths: string[];
  /** The target with this change merged. Undefined if they conflict. */
  merged?: string;
}

/** Finds conflicts among the tasks' branches as this clone last fetched them. It leaves no object behind. */
export async function scanBranches(context: Context): Promise<BranchScan> {
  const { repository } = context;
  const [{ board }, target] = await Promise.all([readSnapshot(context), requireTarget(repository)]);
  const started = (['claimed', 'waiting', 'blocked', 'open'] as const).flatMap((state) => [...board.queue(state)]);
  const tasks = board.tasks(started.map(({ uid }) => uid)).filter(({ generation }) => generation > 0);
  return withScratchFolder(async (scratch) => {
    const git = scratchGit(repository, scratch);
    const works: Work[] = [];
    const conflicts: BranchConflict[] = [];
    const unseen: string[] = [];
    for (const task of tasks) {
      const commit = await tipOf(git, board, task, target);
      const change = commit === undefined ? undefined : await readChange(git, board, { task, commit }, target);
      const base = change && (await baseOf(git, change, target));
      if (!change || !base) unseen.push(task.name);
      if (!change || !base || change.commits.length === 0) continue;
      // A queued change that this one is built on will land first, so it is merged too.
      const queued = change.underlying.filter(({ fate }) => fate === 'pending');
      const underlying = change.underlying.filter((each) => !queued.includes(each));
      const { tree, conflicts: all } = await mergeChange(
        git,
        { ...change, underlying, grounds: queued.length > 0 ? [] : change.grounds },
        target,
      );
      const own = await changedPaths(git, base, change.commit);
      const paths = queued.length > 0 ? all.filter((path) => own.includes(path)) : all;
      if (paths.length > 0) conflicts.push({ tasks: [task.name], paths, target: target.name });
      const merged = all.length > 0 ? undefined : await plumbingCommit(git, tree, [target.commit], 'Merged');
      const commits = new Set([...change.commits, ...queued].map((each) => each.commit));
      const work = { task: task.name, commit: change.commit, commits, paths: own, merged };
      for (const other of works) {
        const shared = await conflictsBetween(git, other, work);
        if (shared.length > 0) conflicts.push({ tasks: [other.task, work.task], paths: shared, target: null });
      }
      works.push(work);
    }
    return { conflicts, unseen };
  });
}

/** The submitted commit, or else the task's branch here or at the home remote, or else what its handoff saw. */
async function tipOf(git: Git, board: Board, task: Task, { home }: Target): Promise<string | undefined> {
  const { claim, handoff, submission } = task;
  // A worker may switch branches after it claims, which only its captures show.
  const captured = board
    .effectiveHistory(task.uid)
    .filter(isEvidence)
    .findLast(({ preconditions }) => claim && preconditions.claim === claim.id);
  const branch = captured?.body.after.branch ?? task.branch;
  const handedOff = handoff && (board.entry(handoff.id) as HandoffEntry).body.handoff.fingerprint.head;
  const branches = branch ? [`refs/heads/${branch}`, home && `refs/remotes/${home.remote}/${branch}`] : [];
  const pinned = submission && stageOf(task) !== null && stageOf(task) !== 'returned';
  for (const name of pinned ? [submission.commit] : [...branches, handedOff]) {
    const commit = name && (await resolveCommit(git, name));
    if (commit) return commit;
  }
  return undefined;
}

async function conflictsBetween(git: Git, one: Work, other: Work): Promise<string[]> {
  // Paths are compared by their top folder, since a file can also collide with a folder of its name or a renamed
  // folder.
  const topFolder = (path: string): string => path.split('/')[0] as string;
  const folders = new Set(one.paths.map(topFolder));
  if (!other.paths.some((path) => folders.has(topFolder(path)))) return [];
  const sharesHistory = [...one.commits].some((commit) => other.commits.has(commit));
  if (one.merged && other.merged && !sharesHistory)
    return (await mergeCommits(git, one.merged, other.merged)).conflicts;
  // A direct merge also shows each one's conflicts with the target's new commits, so only paths that both changed
  // count.
  const { conflicts } = await mergeCommits(git, one.commit, other.commit);
  return conflicts.filter((path) => one.paths.includes(path) && other.paths.includes(path));
}
