// What follows when an agent has ended. Its exit status never means that the work is finished: only the ledger and the
// required commands say so.
import { randomUUID } from 'node:crypto';
import type { AgentRun } from '../agents/runners/run-agent.js';
import { includedAmong } from '../checkouts/include.js';
import { HandoffError } from '../errors.js';
import { commitAll, uncommit } from '../git/commit-work.js';
import { readLog } from '../git/log.js';
import { hasConflicts } from '../git/work-snapshot.js';
import { RED_TARGET_LABEL } from '../landing/red-target.js';
import { submit } from '../landing/submit.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { unfinishedBefore } from '../model/graph.js';
import type { Task } from '../model/state.js';
import { questionIn } from '../views/run-prompts.js';
import { lines, listOf, oneLine } from '../views/text.js';
import { observe } from '../workspace/observe.js';
import type { Attempt, Shortfall } from './attempt.js';
import { checkAttempt } from './check.js';
import { ask, handBack, hasWork, noteAttempt, storable } from './claims.js';
import { type Run, retryThroughOutage, show } from './job.js';
import { stampOf } from './obstacles.js';
import { isUnavailable } from './start.js';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 300_000;
/** After these refusals, the task is no longer this attempt's to be blamed for. */
const CLAIM_GONE = ['claim-lost', 'not-holder', 'wrong-state'];
/** A commit with such a file can never be published, even once a later commit removes the file. */
const UNPUBLISHABLE = ['likely-secret', 'too-large'];

export async function judge(run: Run, attempt: Attempt, result: AgentRun): Promise<void> {
  const { holder, task, past } = attempt;
  const { board } = await readSnapshot(run.context, { quiet: true });
  const isHeld = board.task(task.uid)?.claim?.id === task.claim?.id;
  const shortfall = await (isHeld ? judgeHeld(run, attempt, board, result) : judgeEnded(run, attempt, board, result));
  if (!shortfall || run.signal.aborted) return;
  const { outcome, evidence = null } = shortfall;
  const charged = outcome !== 'red-target';
  const text = `${charged ? `Attempt ${past.charged + 1}` : 'An attempt'} fell short: ${await storable(shortfall.text)}`;
  await noteAttempt({ ...run.context, agent: holder.agent }, task, text, { outcome, charged, evidence });
  run.tell(task.name, oneLine(text, 300));
  // The task may be the one that mends the target, so it gets a second try. More would only spend the agent's time.
  if (!charged && past.redTarget > 0) {
    const stamp = stampOf(board, attempt.target, task.uid);
    run.obstacles.put(task.uid, 'the required commands fail on the target itself', stamp, Number.POSITIVE_INFINITY);
  }
  if (outcome !== 'crashed') return;
  run.obstacles.pauses.set(task.uid, Date.now() + Math.min(FIRST_PAUSE_MS * 3 ** past.charged, LONGEST_PAUSE_MS));
  await run.renewer.renew([attempt]);
}

/** The agent ended the claim itself, or lost it. */
async function judgeEnded(run: Run, attempt: Attempt, board: Board, result: AgentRun): Promise<Shortfall | undefined> {
  const { task, holder } = attempt;
  const claim = task.claim?.id;
  const { outcome } = board.task(task.uid)?.runs.find(({ id }) => id === claim) ?? {};
  const end = board
    .effectiveHistory(task.uid)
    .findLast(
      ({ type, preconditions }) =>
        ['yield', 'release'].includes(type) && 'claim' in preconditions && preconditions.claim === claim,
    );
  if (outcome === 'blocked') await retryThroughOutage(run, () => run.renewer.saveForLater(attempt, holder.agent));
  else if (!end && outcome !== 'done')
    run.tell(task.name, `${holder.agent} has lost its claim, so its work will not land`);
  if (!end || end.annotations?.submission || isUnavailable(result)) return undefined;
  const reason = 'reason' in end.body && end.body.reason;
  return { outcome: 'gave-up', text: `${holder.agent} gave the task up${reason ? `: ${reason}` : ''}` };
}

async function judgeHeld(run: Run, attempt: Attempt, board: Board, result: AgentRun): Promise<Shortfall | undefined> {
  const { holder, task, place } = attempt;
  if (run.signal.aborted || result.stopped === 'interrupted' || result.outcome === 'lost-session') return undefined;
  if (!place.exists) return { outcome: 'crashed', text: 'its worktree was removed' };
  if (isUnavailable(result)) {
    await retryThroughOutage(run, () => handBack(holder, task, `${holder.agent} cannot go on (${result.outcome})`));
    return undefined;
  }
  if (result.outcome !== 'finished') return { outcome: 'crashed', text: result.text };
  const question = questionIn(result.text);
  if (question) {
    const text = await storable(question);
    await retryThroughOutage(run, () => ask(holder, task, text));
    await retryThroughOutage(run, () => run.renewer.saveForLater(attempt, holder.agent));
    return undefined;
  }
  // It has split the task, which now waits for its parts.
  if (unfinishedBefore(board, board.task(task.uid) as Task).length > 0) return undefined;
  try {
    return (
      (await commitLeftovers(attempt)) ?? (await idleness(attempt)) ?? (await checkAndSubmit(run, attempt, result))
    );
  } catch (error) {
    if (!(error instanceof HandoffError) || error.kind === 'unavailable' || CLAIM_GONE.includes(error.code))
      throw error;
    if (UNPUBLISHABLE.includes(error.code)) await uncommit(holder.repository, attempt.target.commit);
    return { outcome: 'refused', text: lines(error.message, error.hint) };
  }
}

async function commitLeftovers({ holder, task, target }: Attempt): Promise<Shortfall | undefined> {
  const { repository } = holder;
  const { fingerprint, changes } = await observe(holder);
  const { dirty, branch } = fingerprint;
  if (!dirty) return undefined;
  if (branch === target.branch)
    return {
      outcome: 'refused',
      text: `its worktree is on ${branch}, where only 'land' may commit; switch to a branch`,
    };
  if (await hasConflicts(repository.git)) return { outcome: 'refused', text: 'it left a merge or a rebase unfinished' };
  const exposed = await includedAmong(repository, () => changes.map(({ path }) => path));
  if (exposed.length > 0)
    return { outcome: 'refused', text: `git must go on ignoring this machine's own ${listOf(exposed)}` };
  await commitAll(repository, oneLine(task.definition.title, 200));
  return undefined;
}

/** There is nothing to submit if the task has no change, or only the one that came back. */
async function idleness({ holder, task, target, past }: Attempt): Promise<Shortfall | undefined> {
  const { submission, children, definition } = task;
  const unchanged: Shortfall = { outcome: 'unchanged', text: `${holder.agent} changed nothing` };
  if (!(await hasWork(holder)))
    return children.length > 0 || definition.labels.includes(RED_TARGET_LABEL) ? undefined : unchanged;
  if (!submission || !past.returned) return undefined;
  // A merge of the target can mend a conflict or a failure, but it does not answer a reviewer.
  const kinds = past.returned === 'rejected' ? ['--no-merges'] : [];
  const range = ['--max-count=1', '--ignore-missing', 'HEAD', `^${submission.commit}`];
  const since = await readLog(holder.repository.git, [...kinds, ...range, ...kinds.map(() => `^${target.commit}`)]);
  return since.length === 0 ? unchanged : undefined;
}

async function checkAndSubmit(run: Run, attempt: Attempt, { text }: AgentRun): Promise<Shortfall | undefined> {
  const { job, holder, task } = attempt;
  const { push } = run.settings;
  const shortfall = await checkAttempt(run, attempt);
  if (shortfall || run.signal.aborted) return shortfall;
  show(job, 'submitting');
  const request = { task: task.name, result: (await storable(text)) || undefined, push, operation: randomUUID() };
  await retryThroughOutage(run, () => submit(holder, request));
  return undefined;
}
