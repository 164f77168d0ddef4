// Takes into a task's worktree what other people have pushed to its pull request, so that the next push keeps it.
import { commitMerge } from '../../git/commit-work.js';
import { readHead } from '../../git/content.js';
import { isAncestor } from '../../git/history.js';
import { withoutHooks } from '../../git/hooks.js';
import { mergeCommits } from '../../git/merge.js';
import type { CodeCommit } from '../../git/revisions.js';
import { othersWork } from '../../landing/pull-requests/branch.js';
import { requireTarget } from '../../project/target.js';
import { mergeMessage } from './marked-merge.js';
import type { TaskWorktree } from './task-worktree.js';

/** The tip of the task's branch at the home remote, if it has work that HEAD lacks. */
export async function unmergedWork(worktree: TaskWorktree): Promise<CodeCommit | undefined> {
  const tip = await pushedByOthers(worktree);
  return tip && !(await isAncestor(worktree.repository.git, tip.commit, 'HEAD')) ? tip : undefined;
}

/** Call it before HEAD's history is replaced for good. Merging the branch again would bring back what the mend takes out. */
export async function allowReplacingBranch(worktree: TaskWorktree): Promise<void> {
  const tip = await pushedByOthers(worktree);
  if (tip && (await isAncestor(worktree.repository.git, tip.commit, 'HEAD'))) worktree.journal.replaced = tip.commit;
}

async function pushedByOthers({ run, board, task, journal }: TaskWorktree): Promise<CodeCommit | undefined> {
  if (!task.submission?.pushed) return undefined;
  const tip = await othersWork(run.context, board, task, await requireTarget(run.context.repository));
  return tip?.commit === journal.replaced ? undefined : tip;
}

/** The worktree's files must all be committed. Returns the paths that are left with conflict markers. */
export async function mergeBranch({ repository, journal, place }: TaskWorktree, tip: CodeCommit): Promise<string[]> {
  const git = withoutHooks(repository);
  const head = (await readHead(git)).commit as string;
  let conflicts: string[] = [];
  if (await isAncestor(git, head, tip.commit)) {
    const flags = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-verify-signatures'];
    await git.bytes(['-c', 'maintenance.auto=false', 'merge', ...flags, tip.commit], { network: true });
  } else {
    const merge = await mergeCommits(git, head, tip.commit);
    const message = mergeMessage('what was pushed to the pull request', merge);
    conflicts = await commitMerge(repository, { ...merge, parents: [head, tip.commit], message }, tip.commit);
  }
  journal.conflicts.push(...conflicts);
  await place.updateSubmodules();
  return conflicts;
}
