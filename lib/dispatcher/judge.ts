// What follows when an agent has ended. Its exit status never means that the work is finished: only the ledger and the
// required commands say so.
import type { AgentRun } from '../agents/runners/run-agent.js';
import { readMoves } from '../gate/whole-change/facts.js';
import { saveJournal } from '../gate/whole-change/journal.js';
import { ownCommitsOnTarget } from '../gate/whole-change/target-moves.js';
import { commitsMadeIn } from '../git/reflog.js';
import { noteStatement } from '../landing/statements.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import { isBackFromHostReview } from '../model/pull-request.js';
import { unfinishedBesideStack } from '../model/stack.js';
import { hasEnded } from '../model/state.js';
import { askedRevision, unseenWords, wordsFor } from '../model/steering.js';
import { fetchTarget, requireTarget } from '../project/target.js';
import { commitMessageIn, isAnswerOnly, questionIn, withCommitMessage } from '../views/last-words.js';
import { movedTargetQuestion } from '../views/run-prompts.js';
import { oneLine } from '../views/text.js';
import type { Attempt, Shortfall } from './attempt.js';
import { ask, handBack, noteAttempt, storable } from './claims.js';
import { handIn } from './collect/hand-in.js';
import { closeAttempt } from './collect/keep-journal.js';
import type { TaskWorktree } from './collect/task-worktree.js';
import { isOutage, type Run, retryThroughOutage } from './job.js';
import { stampOf } from './obstacles.js';
import { isUnavailable } from './start.js';
import { storableResult, storableWhole } from './whole-words.js';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 300_000;

export async function judge(run: Run, attempt: Attempt, result: AgentRun): Promise<void> {
  const { holder, task, place, target, journal } = attempt;
  const { repository } = holder;
  const { board } = await readSnapshot(run.context, { quiet: true });
  const worktree: TaskWorktree = { run, place, repository, board, task, target, journal, leftOut: [] };
  const isHeld = board.task(task.uid)?.claim?.id === task.claim?.id;
  try {
    if (place.exists && !run.signal.aborted && (await reportMovedTarget(worktree, attempt, isHeld))) return;
    const shortfall = await (isHeld ? judgeHeld : judgeEnded)(worktree, attempt, result);
    if (shortfall && !run.signal.aborted) await recordShortfall(worktree, attempt, shortfall);
  } finally {
    if (place.exists) saveJournal(repository, journal);
  }
}

async function recordShortfall({ run, board }: TaskWorktree, attempt: Attempt, shortfall: Shortfall): Promise<void> {
  const { holder, task, past } = attempt;
  const { outcome, evidence = null } = shortfall;
  const charged = outcome !== 'red-target' && !shortfall.isBlameless;
  const text = `${charged ? `Attempt ${past.charged + 1}` : 'An attempt'} fell short: ${await storable(shortfall.text, run.context)}`;
  await noteAttempt({ ...run.context, agent: holder.agent }, task, text, { outcome, charged, evidence });
  run.tell(task.name, oneLine(text, 300));
  // The task may be the one that mends the target, so it gets a second try. More would only spend the agent's time.
  if (outcome === 'red-target' && past.redTarget > 0) {
    const stamp = stampOf(board, attempt.target, task.uid);
    run.obstacles.put(task.uid, 'the required commands fail on the target itself', stamp, Number.POSITIVE_INFINITY);
  }
  if (outcome !== 'crashed') return;
  run.obstacles.pauses.set(task.uid, Date.now() + Math.min(FIRST_PAUSE_MS * 3 ** past.charged, LONGEST_PAUSE_MS));
  await run.renewer.renew([attempt]);
}

/** Asks a person if the agent has put commits on the target itself, however it ended, and says whether it has. */
async function reportMovedTarget(worktree: TaskWorktree, attempt: Attempt, isHeld: boolean): Promise<boolean> {
  const { run, repository, board, journal } = worktree;
  const { holder } = attempt;
  const moves = await readMoves(repository, journal);
  // A push to an address, and not to a remote's name, leaves no trace in this clone.
  const fetched = commitsMadeIn(moves).size > 0 ? await fetchTarget(run.context).catch(unlessOutage) : undefined;
  worktree.target = fetched ?? (await requireTarget(repository));
  const commits = await ownCommitsOnTarget(repository.git, worktree.target, journal, moves);
  if (commits.length > 0) {
    const task = board.requireTask(attempt.task.uid);
    const question = movedTargetQuestion(holder.agent, worktree.target.branch, commits);
    run.tell(task.name, question);
    if (isHeld) await askAndSave(worktree, attempt, question);
    else if (!hasEnded(task) && !task.claim && !task.block)
      await retryThroughOutage(run, () => ask(holder, task, question));
    else await transact(run.context, { verb: 'run', request: {}, decide: () => [noteStatement(task, question)] });
    journal.reported.push(...commits);
  }
  closeAttempt(journal);
  return commits.length > 0;
}

function unlessOutage(error: unknown): undefined {
  if (!isOutage(error)) throw error;
}

/** The agent ended the claim itself, or lost it. */
async function judgeEnded(
  { run, board }: TaskWorktree,
  attempt: Attempt,
  result: AgentRun,
): Promise<Shortfall | undefined> {
  const { task, holder } = attempt;
  const claim = task.claim?.id;
  const now = board.requireTask(task.uid);
  const { outcome } = now.runs.find(({ id }) => id === claim) ?? {};
  const end = board
    .effectiveHistory(task.uid)
    .findLast(
      ({ type, preconditions }) =>
        ['yield', 'release'].includes(type) && 'claim' in preconditions && preconditions.claim === claim,
    );
  if (outcome === 'blocked') await retryThroughOutage(run, () => run.renewer.saveForLater(attempt, holder.agent));
  else if (!end && outcome !== 'done' && !now.block?.stopped)
    run.tell(task.name, `${holder.agent} has lost its claim, so its work will not land`);
  const hasSplit = unfinishedBesideStack(board, now).length > 0;
  if (!end || end.annotations?.submission || hasSplit || isUnavailable(result)) return undefined;
  const reason = 'reason' in end.body && end.body.reason;
  return { outcome: 'gave-up', text: `${holder.agent} gave the task up${reason ? `: ${reason}` : ''}` };
}

async function judgeHeld(worktree: TaskWorktree, attempt: Attempt, result: AgentRun): Promise<Shortfall | undefined> {
  const { run, board } = worktree;
  const { holder, task, place } = attempt;
  if (run.signal.aborted || result.stopped === 'interrupted' || result.outcome === 'lost-session') return undefined;
  if (!place.exists) return { outcome: 'crashed', text: 'its worktree was removed' };
  if (isUnavailable(result)) {
    await retryThroughOutage(run, () => handBack(holder, task, `${holder.agent} cannot go on (${result.outcome})`));
    return undefined;
  }
  if (result.outcome !== 'finished') return { outcome: 'crashed', text: result.text };
  // A person's word came too late for this turn. It may also answer a question, so the agent is started again first.
  if (unseenWords(board, board.requireTask(task.uid)).length > 0) return undefined;
  // An answer to a review may end by asking the reviewer, who reads it at the host.
  const needsLabel = isAnswerOnly(result.text) && isBackFromHostReview(board, task);
  const question = questionIn(result.text, { needsLabel });
  if (question) {
    await askAndSave(worktree, attempt, await storableWhole(question, run.context));
    return undefined;
  }
  // It has split the task, which now waits for its parts.
  if (unfinishedBesideStack(board, board.requireTask(task.uid)).length > 0) return undefined;
  return handInWithMessage(worktree, attempt, await storableResult(result.text, run.context));
}

/**
 * The ledger has only the replies of submissions. The reply of an attempt that falls short describes the change, while the next
 * may tell only of its repair, so both are kept, until a person's word outdates them.
 */
async function handInWithMessage(
  worktree: TaskWorktree,
  attempt: Attempt,
  reply: string,
): Promise<Shortfall | undefined> {
  const { board, journal } = worktree;
  const asked = [askedRevision(board, attempt.task), wordsFor(board, attempt.task).at(-1)?.id].join();
  const standsAlone = commitMessageIn(reply) !== undefined || isAnswerOnly(reply);
  const earlier = !standsAlone && journal.account?.asked === asked ? journal.account.reply : '';
  const message = commitMessageIn(earlier);
  const joined = message ? withCommitMessage(reply, message) : `${earlier}\n\n${reply}`;
  const whole = earlier ? await storableResult(joined.trim(), worktree.run.context) : reply;
  const shortfall = await handIn(worktree, attempt, whole);
  if (!shortfall) journal.account = undefined;
  else if (shortfall.outcome !== 'unchanged') journal.account = { asked, reply: whole };
  return shortfall;
}

async function askAndSave({ run }: TaskWorktree, attempt: Attempt, question: string): Promise<void> {
  const { holder, task } = attempt;
  await retryThroughOutage(run, () => ask(holder, task, question));
  await retryThroughOutage(run, () => run.renewer.saveForLater(attempt, holder.agent));
}
