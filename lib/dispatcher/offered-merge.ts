// The user's own program may resolve a conflict by editing markers, or by merging the target itself. Nothing says which, and
// a merge that the run has committed leaves the second kind nothing to merge. So it is given the markers first, and if it
// resolves none of them, the work as it was submitted.
import { isRunsOwn } from '../git/commit-work.js';
import { readHead } from '../git/content.js';
import { withoutHooks } from '../git/hooks.js';
import { type LoggedCommit, readLog } from '../git/log.js';
import { changedPaths, mergeBase } from '../git/merge.js';
import { listOf, shortId } from '../views/text.js';
import { markInStep } from './collect/mend.js';
import type { TaskWorktree } from './collect/task-worktree.js';
import type { Run } from './job.js';

export function isOwnProgram({ roster }: Run, agent: string): boolean {
  return roster.member('worker', agent).runner.kind === 'command';
}

/** The run's merge of the target into the submitted commit, if it had conflicts and HEAD still has every one of them. */
export async function untouchedMerge({ repository, task, target }: TaskWorktree): Promise<LoggedCommit | undefined> {
  const git = withoutHooks(repository);
  const merges = await readLog(git, ['--merges', 'HEAD', `^${target.commit}`]);
  const merge = merges.find((each) => isRunsOwn(each) && each.parents[0] === task.submission?.commit);
  if (!merge) return undefined;
  const [submitted, theirs] = merge.parents as [string, string];
  const search = ['diff-tree', '-r', '--name-only', '--text', '--no-textconv', `-S>>> ${theirs}`];
  const differInMarkers = async (from: string, to: string): Promise<boolean> =>
    (await git.text([...search, from, to], { network: true })) !== '';
  const isUntouched =
    (await differInMarkers(submitted, merge.commit)) && !(await differInMarkers(merge.commit, 'HEAD'));
  return isUntouched ? merge : undefined;
}

/** Puts a clean worktree back to the submitted commit, which is the task's whole change. Later edits are named, and stay in the reflog. */
export async function takeBack(worktree: TaskWorktree, merge: LoggedCommit): Promise<void> {
  const { run, repository, task, target, place } = worktree;
  const git = withoutHooks(repository);
  const submitted = merge.parents[0] as string;
  const head = (await readHead(git)).commit as string;
  const edited = await changedPaths(git, merge.commit, head);
  await git.bytes(['reset', '--quiet', '--hard', '--no-recurse-submodules', submitted], { network: true });
  await place.updateSubmodules();
  await markInStep(worktree, (await mergeBase(git, submitted, [merge.parents[1] as string])) as string);
  const edits = edited.length > 0 ? `; the edits of ${listOf(edited, 20)} since then are in ${shortId(head)}` : '';
  run.tell(task.name, `no conflict was resolved, so the merge of ${target.name} is left to the agent${edits}`);
}
