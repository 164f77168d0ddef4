// Takes the work of an agent that has finished from its worktree to the merge queue.

import { randomUUID } from 'node:crypto';
import { HandoffError } from '../../errors.js';
import { goesByPullRequest, landsEachCommit } from '../../gate/whole-change/admit.js';
import type { Objection } from '../../gate/whole-change/flaws.js';
import type { Work } from '../../gate/whole-change/work.js';
import { isRunsOwn, uncommit } from '../../git/commit-work.js';
import { readLog } from '../../git/log.js';
import { whatIsRefused } from '../../landing/host-refusal.js';
import { RED_TARGET_LABEL } from '../../landing/red-target.js';
import { submittedHandoff } from '../../landing/statements.js';
import { submitCommit } from '../../landing/submit.js';
import { standingReturn } from '../../model/attempts.js';
import { isBackFromHostReview } from '../../model/pull-request.js';
import { recordedGround } from '../../project/ground.js';
import { requireTarget, type Target } from '../../project/target.js';
import { isAnswerOnly, withoutAnswerLabel } from '../../views/last-words.js';
import { lines, listOf, oneLine } from '../../views/text.js';
import { SecretVariables } from '../../workspace/secret-variables.js';
import type { Attempt, Shortfall } from '../attempt.js';
import { checkAttempt } from '../check.js';
import { retryThroughOutage, show } from '../job.js';
import { isOwnProgram, untouchedMerge } from '../offered-merge.js';
import { collect, passHooks, requireWork } from './collect.js';
import { foldResolution } from './marked-merge.js';
import { mergeBranch, unmergedWork } from './merge-branch.js';
import type { TaskWorktree } from './task-worktree.js';

/** After these refusals, the task is no longer this attempt's to be blamed for. */
const CLAIM_GONE = ['claim-lost', 'not-holder', 'wrong-state'];
/** These are faults of the target or of its host, and not of the work. */
const NOT_THE_WORKS = ['setup-failed', 'target-red', 'no-target'];
/** A commit with such a file can never be published, even once a later commit removes the file. */
const UNPUBLISHABLE = ['likely-secret', 'too-large'];

/** Undefined once the work is submitted, and where it must first see a person's word. */
export async function handIn(worktree: TaskWorktree, attempt: Attempt, result: string): Promise<Shortfall | undefined> {
  const { repository, board, task } = worktree;
  const collectOn = async (target: Target): Promise<Shortfall | undefined> => {
    worktree.target = await recordedGround(repository.git, board, task, target);
    return collectAndSubmit(worktree, attempt, result);
  };
  const shortfall = await collectOn(worktree.target)
    .catch(async (error: unknown) => {
      if (!(error instanceof HandoffError && error.code === 'foreign-changes')) throw error;
      // `submit` has fetched the target, and found it rewritten.
      return collectOn(await requireTarget(repository));
    })
    .catch(async (error: unknown) => {
      const others =
        error instanceof HandoffError && error.code === 'branch-diverged' && (await unmergedWork(worktree));
      if (!others) throw error;
      const conflicts = await mergeBranch(worktree, others);
      if (conflicts.length === 0) return collectOn(worktree.target);
      const text = `Someone has pushed to the pull request meanwhile. Resolve the conflicts in ${listOf(conflicts)}.`;
      return { outcome: 'refused' as const, text, isBlameless: true };
    })
    .catch((error: unknown) => refusalAsShortfall(worktree, error));
  if (!shortfall || worktree.leftOut.length === 0) return shortfall;
  const leftOut = `Left out as litter: ${listOf(worktree.leftOut, 20)}. To keep one, add a line '!PATH' to .gitignore.`;
  return { ...shortfall, text: lines(shortfall.text, leftOut) };
}

async function collectAndSubmit(
  worktree: TaskWorktree,
  attempt: Attempt,
  reply: string,
): Promise<Shortfall | undefined> {
  const { run, board, task } = worktree;
  const { job, holder, policy } = attempt;
  const { push } = run.settings;
  const eachLands = landsEachCommit({ board, task, policy, push });
  show(job, 'committing');
  const collected = await collect(worktree, eachLands);
  if ('objection' in collected) {
    const shortfall = shortfallOf(collected.objection);
    return (await getsToMerge(worktree, attempt, collected.objection))
      ? { ...shortfall, isBlameless: true }
      : shortfall;
  }
  const hasNothingNew = await isIdle(attempt, collected.work, collected.isMended);
  const isAnswer =
    isAnswerOnly(reply) &&
    isBackFromHostReview(board, task) &&
    (hasNothingNew ||
      [attempt.before, submittedHandoff(board, task).fingerprint.content].includes(collected.work.head.tree));
  if (hasNothingNew && !isAnswer) return { outcome: 'unchanged', text: `${holder.agent} changed nothing` };
  // Later steps go by the label, so it stays only where it is true.
  const result = isAnswer ? reply : withoutAnswerLabel(reply);

  const authorship = { board, task, agent: holder.agent, result: result || null, landsEachCommit: eachLands };
  // The merge queue's rebase leaves merges out, so only a pull request can bring one to the target.
  const isFolded = goesByPullRequest({ board, task, push }) && (await foldResolution(worktree, collected.work));
  const judged = await passHooks(worktree, isFolded ? await requireWork(worktree) : collected.work, authorship, policy);
  if ('objection' in judged) return shortfallOf(judged.objection);
  const { work, message, refusal } = judged;
  if (refusal) throw refusal;

  const shortfall = await checkAttempt(run, attempt);
  if (shortfall || run.signal.aborted) return shortfall;
  show(job, 'submitting');
  await run.pace.turn('submit');
  const request = { task: task.name, result: result || undefined, push, operation: randomUUID() };
  await retryThroughOutage(run, () => submitCommit(holder, request, { commit: work.head.commit, message }));
  return undefined;
}

/** A program that makes its own merges could do nothing with the run's. Its next attempt starts without that. */
async function getsToMerge(worktree: TaskWorktree, { holder }: Attempt, { code }: Objection): Promise<boolean> {
  const returned = standingReturn(worktree.board.effectiveHistory(worktree.task.uid))?.annotations?.returned;
  if (code !== 'unresolved-conflict' || returned?.why !== 'conflict') return false;
  return isOwnProgram(worktree.run, holder.agent) && (await untouchedMerge(worktree)) !== undefined;
}

function withHint(problem: string, hint: string | null): string {
  return lines(problem, hint && `hint: ${hint}`);
}

function shortfallOf({ problem, hint, isCharged }: Objection): Shortfall {
  return { outcome: 'refused', text: withHint(problem, hint), isBlameless: !isCharged };
}

async function refusalAsShortfall(
  { run, repository, task, target, journal }: TaskWorktree,
  error: unknown,
): Promise<Shortfall | undefined> {
  if (!(error instanceof HandoffError)) throw error;
  if (error.code === 'remote-declined' && whatIsRefused(error.message) === 'content') {
    await uncommit(repository, target.commit);
    return { outcome: 'refused', text: withHint(error.message, 'take it out of every commit, or ask a person') };
  }
  if (error.kind === 'unavailable') throw error;
  if (CLAIM_GONE.includes(error.code) || NOT_THE_WORKS.includes(error.code)) throw error;
  // The run still holds the task, so it starts the agent again, with the word.
  if (error.code === 'unseen-word') return undefined;
  if (error.code === 'hook-refused') {
    // A hook may print anything, so its output stays in this clone.
    const [headline = '', ...output] = error.message.split('\n');
    journal.hookOutput = new SecretVariables(run.context.repository.git.env).mask(output.join('\n'));
    run.tell(task.name, oneLine(`${headline}: ${journal.hookOutput}`, 600));
    return { outcome: 'refused', text: withHint(headline, error.hint) };
  }
  if (UNPUBLISHABLE.includes(error.code)) await uncommit(repository, target.commit);
  return { outcome: 'refused', text: withHint(error.message, error.hint) };
}

/** There is nothing to submit if the task has no change, or only the one that came back. */
async function isIdle(
  { task, past }: Attempt,
  { git, head, target, change, changes }: Work,
  isMended: boolean,
): Promise<boolean> {
  const { submission, children, definition } = task;
  // A worker's own empty commit says that nothing needed doing. One that a mend has left says nothing.
  const isEmptied = changes.length === 0 && !submission && (isMended || change.commits.every(isRunsOwn));
  if ((change.commits.length === 0 || isEmptied) && change.underlying.length === 0)
    return children.length === 0 && !definition.labels.includes(RED_TARGET_LABEL);
  // Work that came back as outdated may still be right as it is.
  if (!submission || !past.returned || past.returned === 'outdated') return false;
  // A merge of the target can mend a conflict or a failure, but it does not answer a reviewer.
  const onlyOwn = past.returned === 'rejected' ? ['--no-merges', `^${target.commit}`] : [];
  const since = await readLog(git, [
    '--max-count=1',
    '--ignore-missing',
    head.commit,
    `^${submission.commit}`,
    ...onlyOwn,
  ]);
  return since.length === 0;
}
