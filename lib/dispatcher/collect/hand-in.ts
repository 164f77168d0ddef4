// Takes the work of an agent that has finished from its worktree to the merge queue.
import { randomUUID } from 'node:crypto';
import { HandoffError } from '../../errors.js';
import { landsEachCommit } from '../../gate/whole-change/admit.js';
import type { Objection } from '../../gate/whole-change/flaws.js';
import type { Work } from '../../gate/whole-change/work.js';
import { uncommit } from '../../git/commit-work.js';
import { readLog } from '../../git/log.js';
import { RED_TARGET_LABEL } from '../../landing/red-target.js';
import { submitCommit } from '../../landing/submit.js';
import { requireTarget } from '../../project/target.js';
import { lines, listOf, oneLine } from '../../views/text.js';
import type { Attempt, Shortfall } from '../attempt.js';
import { checkAttempt } from '../check.js';
import { retryThroughOutage, show } from '../job.js';
import { collect, passHooks } from './collect.js';
import type { Desk } from './desk.js';

/** After these refusals, the task is no longer this attempt's to be blamed for. */
const CLAIM_GONE = ['claim-lost', 'not-holder', 'wrong-state'];
/** These are faults of the target or of its host, and not of the work. */
const NOT_THE_WORKS = ['setup-failed', 'target-red', 'no-target'];
/** A commit with such a file can never be published, even once a later commit removes the file. */
const UNPUBLISHABLE = ['likely-secret', 'too-large'];

/** Undefined once the work is submitted. */
export async function handIn(desk: Desk, attempt: Attempt, result: string): Promise<Shortfall | undefined> {
  const shortfall = await collectAndSubmit(desk, attempt, result)
    .catch(async (error: unknown) => {
      if (!(error instanceof HandoffError && error.code === 'foreign-changes')) throw error;
      // `submit` has fetched the target, and found it rewritten.
      desk.target = await requireTarget(desk.repository);
      return collectAndSubmit(desk, attempt, result);
    })
    .catch((error: unknown) => refusalAsShortfall(desk, error));
  if (!shortfall || desk.leftOut.length === 0) return shortfall;
  const leftOut = `Left out as litter: ${listOf(desk.leftOut, 20)}. To keep one, add a line '!PATH' to .gitignore.`;
  return { ...shortfall, text: lines(shortfall.text, leftOut) };
}

async function collectAndSubmit(desk: Desk, attempt: Attempt, result: string): Promise<Shortfall | undefined> {
  const { run, board, task, journal } = desk;
  const { job, holder, policy } = attempt;
  const { push } = run.settings;
  const eachLands = landsEachCommit({ board, task, policy, push });
  show(job, 'committing');
  const collected = await collect(desk, eachLands);
  if ('objection' in collected) return shortfallOf(collected.objection);
  if (await isIdle(attempt, collected.work)) return { outcome: 'unchanged', text: `${holder.agent} changed nothing` };

  const authorship = { task, agent: holder.agent, result: result || null, landsEachCommit: eachLands };
  const judged = await passHooks(desk, collected.work, authorship);
  if ('objection' in judged) return shortfallOf(judged.objection);
  const { work, message, refusal } = judged;
  if (refusal) {
    // A hook may quote the code, so its output stays in this clone.
    const [headline = '', ...output] = refusal.message.split('\n');
    journal.hookOutput = output.join('\n');
    run.tell(task.name, oneLine(refusal.message, 600));
    return { outcome: 'refused', text: withHint(headline, refusal.hint) };
  }

  const shortfall = await checkAttempt(run, attempt);
  if (shortfall || run.signal.aborted) return shortfall;
  show(job, 'submitting');
  const request = { task: task.name, result: result || undefined, push, operation: randomUUID() };
  await retryThroughOutage(run, () => submitCommit(holder, request, { commit: work.head.commit, message }));
  return undefined;
}

function withHint(problem: string, hint: string | null): string {
  return lines(problem, hint && `hint: ${hint}`);
}

function shortfallOf({ problem, hint, isCharged }: Objection): Shortfall {
  return { outcome: 'refused', text: withHint(problem, hint), isBlameless: !isCharged };
}

async function refusalAsShortfall({ repository, target }: Desk, error: unknown): Promise<Shortfall> {
  if (!(error instanceof HandoffError) || error.kind === 'unavailable') throw error;
  if (CLAIM_GONE.includes(error.code) || NOT_THE_WORKS.includes(error.code)) throw error;
  if (UNPUBLISHABLE.includes(error.code)) await uncommit(repository, target.commit);
  return { outcome: 'refused', text: withHint(error.message, error.hint) };
}

/** There is nothing to submit if the task has no change, or only the one that came back. */
async function isIdle({ task, past }: Attempt, { git, head, target, change }: Work): Promise<boolean> {
  const { submission, children, definition } = task;
  if (change.commits.length === 0 && change.underlying.length === 0)
    return children.length === 0 && !definition.labels.includes(RED_TARGET_LABEL);
  if (!submission || !past.returned) return false;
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
