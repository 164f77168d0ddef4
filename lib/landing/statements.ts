// Each step of a submission as a statement of format 1. The annotation is for programs, and the reason says it in words.

import { buildHandoff } from '../actions/handoff/build.js';
import { redirectStatement } from '../actions/handoff/redirect.js';
import { claimStatement } from '../actions/ownership/claim.js';
import { expiry, lifecycle } from '../actions/task-write.js';
import type { Annotations } from '../generated/annotation-types.js';
import type {
  Carry,
  Gate,
  Handoff,
  HandoffContext,
  HoldReason,
  ReturnedAnnotation,
  SubmissionAnnotation,
} from '../generated/types.js';
import type { Proposal } from '../ledger/compose.js';
import type { DecisionInput } from '../ledger/transaction.js';
import { annotate } from '../model/annotation.js';
import type { Board } from '../model/board.js';
import { MERGE_QUEUE } from '../model/stage.js';
import type { Claim, HandoffEntry, HandoffState, Submission, Task } from '../model/state.js';
import { commitMessageIn, withoutCommitMessage } from '../views/last-words.js';
import { shortId } from '../views/text.js';
import type { Workspace } from '../workspace/fingerprint.js';

export interface SubmissionDraft {
  submission: SubmissionAnnotation;
  workspace: Workspace;
  carry: Carry;
  context: HandoffContext;
}

/** The handoff names no worktree: the commit is pinned, so the guard leaves the worker free to start on something else. */
export function submitStatement(
  { board, time }: Pick<DecisionInput, 'board' | 'time'>,
  task: Task,
  draft: SubmissionDraft,
): Proposal {
  const { submission, workspace, carry } = draft;
  const context = { ...standingContext(board, task), ...draft.context };
  const handoff = {
    ...buildHandoff(board, task, { to: MERGE_QUEUE, worktree: null, workspace, context, time }),
    carry,
  };
  const result = submission.result ?? '';
  const summary = withoutCommitMessage(result) || commitMessageIn(result);
  const reason = [`Submitted commit ${shortId(submission.commit)} to land on ${submission.target}`, summary];
  return yieldStatement(task, handoff, reason.filter(Boolean).join(': '), { submission });
}

/** What the task's last handoff said that still matters to a reviewer. Its progress and its next action are over. */
function standingContext(board: Board, { handoff, submission }: Task): HandoffContext {
  const last = handoff && (board.entry(handoff.id) as HandoffEntry);
  if (!last || (submission?.landing && last.position < (board.entry(submission.ownership)?.position ?? 0))) return {};
  const { goal, constraints, decisions, risks } = last.body.handoff.context;
  return JSON.parse(JSON.stringify({ goal, constraints, decisions, risks }));
}

export function noteStatement({ uid }: Task, text: string, annotations?: Annotations): Proposal {
  return { type: 'note', subject: uid, preconditions: {}, body: { text }, ...(annotations && annotate(annotations)) };
}

/** Takes a submission from the queue, or from a lander whose claim has expired. */
export function takeStatement(task: Task, time: string, ttlMs: number): Proposal {
  const { id, target } = task.submission as Submission;
  const request = { reason: `Landing on ${target}`, ttlMs };
  const queued = annotate({ queued: { submission: id } });
  if (task.claim) return { ...claimStatement(task, time, task.branch, request), ...queued };
  const { generation, expiresAt, branch } = claimStatement(task, time, task.branch, request).body;
  return {
    type: 'resume',
    subject: task.uid,
    preconditions: { ownership: task.ownership, handoff: (task.handoff as HandoffState).id },
    body: { ...lifecycle(task, request), generation, expiresAt, branch, acknowledged: [] },
    ...queued,
  };
}

export function keepStatement(task: Task, time: string, ttlMs: number): Proposal {
  return {
    type: 'renew',
    subject: task.uid,
    preconditions: { claim: (task.claim as Claim).id },
    body: { ...lifecycle(task, {}), expiresAt: expiry(time, ttlMs) },
    ...annotate({ queued: { submission: (task.submission as Submission).id } }),
  };
}

export function requeueStatement(board: Board, task: Task, reason: string): Proposal {
  const queued = { submission: (task.submission as Submission).id };
  return yieldStatement(task, submittedHandoff(board, task), `Back in the queue: ${reason}`, { queued });
}

/** Puts back a submission that a lander holds, to wait for a reviewer. */
export function holdStatement(board: Board, task: Task, gate: Gate, reasons: HoldReason[]): Proposal {
  const held = { submission: (task.submission as Submission).id, gate, reasons };
  const reason = `It waits for review: ${reasons.map((each) => each.reason).join('; ')}`;
  return yieldStatement(task, submittedHandoff(board, task), reason, { held });
}

/** Hands the submitted work to anyone: by a new handoff from a lander that holds it, or else by redirecting the one that waits. */
export function returnStatement(
  board: Board,
  task: Task,
  reason: string,
  cause: Omit<ReturnedAnnotation, 'submission'>,
): Proposal {
  const returned = { ...cause, submission: (task.submission as Submission).id };
  if (task.claim) return yieldStatement(task, { ...submittedHandoff(board, task), to: null }, reason, { returned });
  return { ...redirectStatement(task, { reason }), ...annotate({ returned }) };
}

export function submittedHandoff(board: Board, { submission }: Task): Handoff {
  return (board.entry((submission as Submission).id) as HandoffEntry).body.handoff;
}

function yieldStatement(task: Task, handoff: Handoff, reason: string, annotations: Annotations): Proposal {
  return {
    type: 'yield',
    subject: task.uid,
    preconditions: { claim: (task.claim as Claim).id },
    body: { reason, spec: task.definition.spec, handoff: { ...handoff, generation: task.generation } },
    ...annotate(annotations),
  };
}
