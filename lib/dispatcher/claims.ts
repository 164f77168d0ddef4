// What a dispatcher writes to the ledger about the tasks that it holds.

import { unfinishedHandoff } from '../actions/handoff/build.js';
import { findHandoff } from '../actions/handoff/find-handoff.js';
import { checkHandoff, resumeStatement } from '../actions/handoff/resume.js';
import { yieldTask } from '../actions/handoff/yield.js';
import { askPersonSteps } from '../actions/ownership/ask-person.js';
import { claimSteps } from '../actions/ownership/claim.js';
import { skewedExpiry, warnOfClocks } from '../actions/ownership/expired-claim.js';
import { release } from '../actions/ownership/release.js';
import { HandoffError, refused } from '../errors.js';
import type { AttemptAnnotation, DispatchedAnnotation } from '../generated/types.js';
import { isAncestor } from '../git/history.js';
import { operationIn } from '../git/operation.js';
import { noteStatement } from '../landing/statements.js';
import type { Step } from '../ledger/compose.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import { annotate } from '../model/annotation.js';
import { assertUnchanged } from '../model/rules/claims.js';
import { unfinishedBesideStack } from '../model/stack.js';
import { stageOf } from '../model/stage.js';
import type { Claim, Task } from '../model/state.js';
import { executionBar } from '../project/execute-from.js';
import { requireTarget } from '../project/target.js';
import { observe } from '../workspace/observe.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { findSecret } from '../workspace/secrets.js';
import { isOutage } from './job.js';

const STORED_LENGTH = 2000;

/** Whether taking the task means resuming a handoff, whose files must be in place first. */
export function needsResume(task: Task): boolean {
  return task.state === 'waiting' && stageOf(task) !== 'returned';
}

/** Claims or resumes a task, provided that it is still as it was when it was chosen. */
export async function take(
  holder: Context,
  chosen: Task,
  {
    branch,
    ttlMs,
    operation,
    terms,
  }: { branch: string | null; ttlMs: number; operation: string; terms: DispatchedAnnotation },
): Promise<Claim> {
  const written = await transact(holder, {
    verb: 'run',
    request: { operation },
    ownership: true,
    decide: async (input) => {
      const { board, caller, time } = input;
      const task = board.requireTask(chosen.uid);
      assertUnchanged(task, chosen.ownership);
      if (unfinishedBesideStack(board, task, terms.on ?? []).length > 0 || executionBar(holder, board, task.uid))
        throw refused('ownership-changed', `'${task.name}' is no longer ready`);
      const skewed = skewedExpiry(input, task);
      if (skewed) throw skewed;
      if (!needsResume(task)) return dispatched(claimSteps(task, time, branch, { ttlMs }), terms);
      // The brief tells the agent of each of these, and `land` runs the checks again whatever it does.
      const request = { ttlMs, acknowledge: ['stale' as const, 'degraded' as const, 'drift' as const] };
      const checked = await checkHandoff(holder, input, findHandoff(board, caller, task.name), request);
      return dispatched([resumeStatement(input, checked, request)], terms);
    },
  });
  warnOfClocks(holder, written);
  const { claim } = written.board.requireTask(chosen.uid);
  if (claim?.id !== written.entries.at(-1)?.id) throw refused('ownership-changed', `'${chosen.name}' changed hands`);
  return claim as Claim;
}

function dispatched(steps: Step[], terms: DispatchedAnnotation): Step[] {
  const last = steps.at(-1) as Step;
  const marked: Step = (earlier, board) => ({
    ...(typeof last === 'function' ? last(earlier, board) : last),
    ...annotate({ dispatched: terms }),
  });
  return [...steps.slice(0, -1), marked];
}

/** It needs no remote, and travels with the next push. */
export async function noteAttempt(
  author: Context,
  task: Task,
  text: string,
  attempt: AttemptAnnotation,
): Promise<void> {
  await transact(author, { verb: 'run', request: {}, decide: () => [noteStatement(task, text, { attempt })] });
}

/** Ends the claim, and carries any work so that every machine can go on from it. */
export async function handBack(holder: Context, task: Task, reason: string): Promise<void> {
  const request = { task: task.name, reason };
  const { board } = await readSnapshot(holder, { quiet: true });
  // Halfway through a rebase, the worktree has only a part of the work. Another machine goes on from the last save.
  const isWhole = !operationIn(holder.repository);
  // The parts of a task that is handed off are not offered, so one that waits for its parts is only released.
  if (isWhole && unfinishedBesideStack(board, board.requireTask(task.uid)).length === 0 && (await hasWork(holder))) {
    const context = unfinishedHandoff(board, board.requireTask(task.uid))?.context;
    try {
      await yieldTask(holder, { ...request, context, carry: true });
      return;
    } catch (error) {
      if (!(error instanceof HandoffError) || isOutage(error)) throw error;
      holder.warn(`the work on '${task.name}' stays in '${holder.repository.root}': ${error.message}`);
    }
  }
  await release(holder, request);
}

/** Whether the worktree has anything that the target lacks. */
export async function hasWork(holder: Context): Promise<boolean> {
  const [{ fingerprint }, target] = await Promise.all([observe(holder), requireTarget(holder.repository)]);
  const { dirty, head } = fingerprint;
  return dirty || head === null || !(await isAncestor(holder.repository.git, head, target.commit));
}

/** Makes the task wait for a person, whether this clone holds it, it is handed off, or it is open. */
export async function ask(author: Context, chosen: Task, question: string, { isStuck = false } = {}): Promise<void> {
  await transact(author, {
    verb: 'run',
    request: {},
    ownership: true,
    decide: ({ board, time }) => {
      const task = board.requireTask(chosen.uid);
      const isOurs =
        task.claim !== null && task.claim.id === chosen.claim?.id && task.claim.holder.agent === author.agent;
      if (!isOurs) assertUnchanged(task, chosen.ownership);
      const takeover = task.claim && !isOurs ? claimSteps(task, time, task.branch, {}) : [];
      return [...takeover, ...askPersonSteps(task, question, isStuck ? annotate({ stuck: {} }) : {})];
    },
  });
}

/** The start of an account of an attempt, fit for the ledger, which can never forget a secret. */
export async function storable(words: string, context: Context): Promise<string> {
  // Masked before it is cut short, as half of a value could no longer be found.
  const text = new SecretVariables(context.repository.git.env).mask(words);
  const kind = await findSecret(text);
  if (kind) return `(left out, as it looks as if it holds ${kind}; it is in the log)`;
  const kept = text.trim().replaceAll('\0', '');
  return (kept.length > STORED_LENGTH ? `${kept.slice(0, STORED_LENGTH)}…` : kept).toWellFormed();
}
