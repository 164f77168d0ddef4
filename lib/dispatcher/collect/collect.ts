// Makes a commit of the task's whole change, and nothing else, out of whatever state an agent has left git in.
import { type HandoffError, refused } from '../../errors.js';
import { type Authorship, CommitHooks } from '../../gate/whole-change/commit-hooks.js';
import { allFindings, type Findings } from '../../gate/whole-change/facts.js';
import { decide, type Facts, type Objection } from '../../gate/whole-change/flaws.js';
import { saveJournal } from '../../gate/whole-change/journal.js';
import { rescueBranch } from '../../gate/whole-change/left-behind.js';
import type { Work } from '../../gate/whole-change/work.js';
import { createBranch } from '../../git/branches.js';
import { continueOperation } from '../../git/commit-work.js';
import { readHead } from '../../git/content.js';
import { withoutHooks } from '../../git/hooks.js';
import { operationIn } from '../../git/operation.js';
import type { Policy } from '../../project/policy-file.js';
import { termsFor } from '../../sandbox/confine.js';
import { oneLine } from '../../views/text.js';
import { commitFiles } from './commit-files.js';
import { MENDS, squash } from './mend.js';
import { type TaskWorktree, workOn } from './task-worktree.js';

/** Each kind of mend is needed once at most, so one that comes up again has not worked. */
const MOST_MENDS = 5;

export type Collected = { work: Work; isMended: boolean } | { objection: Objection };

export async function collect(worktree: TaskWorktree, landsEachCommit: boolean): Promise<Collected> {
  const { repository, board, task, target, journal } = worktree;
  const unmerged = await continueOperation(repository);
  const operation = operationIn(repository);
  const halfway = decide({ operation: operation ? [operation] : [], unmerged }, target.name);
  if (halfway.step !== 'accept') return halfway;
  const newConflicts: string[] = [];
  const restored: string[] = [];
  for (let mends = 0; ; mends++) {
    const uncommitted = decide(await commitFiles(worktree, subjectOf(worktree)), target.name);
    if (uncommitted.step !== 'accept') return uncommitted;
    const work = await requireWork(worktree);
    const findings = await allFindings(repository, work, { board, task, landsEachCommit });
    const facts: Facts = {
      ...findings.facts,
      leftBehind: await rescue(worktree, findings),
      // The markers that a mend has just made are not the worker's fault.
      markers: findings.facts.markers?.filter((path) => !newConflicts.includes(path)),
      newConflicts,
      restored,
    };
    const decision = decide(facts, target.name);
    if (decision.step === 'accept') {
      await returnToBranch(worktree);
      return { work, isMended: mends > 0 };
    }
    if (decision.step !== 'mend' || mends === MOST_MENDS) {
      journal.reported.push(...(facts.lostStashes ?? []));
      return decision;
    }
    const mended = await MENDS[decision.flaw](worktree, work, findings);
    newConflicts.push(...(mended.newConflicts ?? []));
    restored.push(...(mended.restored ?? []));
    saveJournal(repository, journal);
  }
}

/**
 * Has the project's hooks judge collected work. Returns the message that commit-msg accepted. As a person would, it takes what
 * pre-commit has changed in the files, and tries once more.
 */
export async function passHooks(
  worktree: TaskWorktree,
  collected: Work,
  authorship: Authorship,
  policy: Policy | null,
): Promise<{ work: Work; message?: string; refusal?: HandoffError } | { objection: Objection }> {
  const { repository, run } = worktree;
  const { context, settings, signal } = run;
  const sandbox = termsFor(context, policy);
  const hooks = await CommitHooks.find(context, repository, { timeoutMs: settings.timeoutMs, signal, sandbox });
  let work = collected;
  if (!hooks) return { work };
  for (let round = 1; ; round++) {
    const { refusal, message, needsSquash } = await hooks.judge(work, authorship);
    const again = await collect(worktree, authorship.landsEachCommit);
    if (!('work' in again)) return again;
    const isChanged = again.work.head.tree !== work.head.tree;
    work = again.work;
    if (isChanged && round === 1) continue;
    if (refusal || !needsSquash) return { work, message, refusal };
    await squash(worktree, work, message);
    return { work: await requireWork(worktree), message };
  }
}

function subjectOf({ task }: TaskWorktree): string {
  return oneLine(task.definition.title, 200);
}

export async function requireWork(worktree: TaskWorktree): Promise<Work> {
  const work = await workOn(worktree);
  if (work) return work;
  throw refused('unrelated-history', `HEAD shares no history with '${worktree.target.name}' in this clone`, {
    hint: `switch back to the branch ${worktree.journal.branch ?? 'of this task'}, and make the change there`,
  });
}

/** Gives a branch to commits that were left on a detached HEAD, which `git gc` would in time remove. Returns the branches. */
async function rescue({ repository, journal }: TaskWorktree, { leftBehind }: Findings): Promise<string[]> {
  for (const { branch, tip } of leftBehind) {
    if (branch) continue;
    await createBranch(repository.git, rescueBranch(tip), tip);
    journal.reported.push(tip);
  }
  return leftBehind.map(({ branch, tip }) => branch ?? rescueBranch(tip));
}

/** Nothing was left behind on the task's own branch, so it may be moved to HEAD. */
async function returnToBranch({ repository, journal, place, target }: TaskWorktree): Promise<void> {
  const own = place.mark.branch ?? journal.branch;
  const { branch } = await readHead(repository.git);
  if (!own || own === target.branch || (branch && branch !== target.branch)) return;
  await withoutHooks(repository).bytes(['checkout', '--quiet', '--no-track', '-B', own]);
}
