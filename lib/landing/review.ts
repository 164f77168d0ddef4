// What a reviewer reads.

import { findTask } from '../actions/find-task.js';
import { refused, unavailable } from '../errors.js';
import type { ReviewHold } from '../gate/holds.js';
import { presentGate } from '../gate/present-gate.js';
import type { ReviewQueueReply, ReviewReply, ReviewRound } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { mergeInto } from '../git/merge.js';
import { readObjects } from '../git/objects.js';
import { requireCommit } from '../git/revisions.js';
import { orWarn } from '../ledger/aftermath.js';
import { type Context, callerOf } from '../ledger/context.js';
import { readReports } from '../ledger/reports/reports.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { ATTACHMENTS_MS, withAttachments } from '../ledger/sync/attachments.js';
import { freshSnapshot } from '../ledger/sync/exchange.js';
import { unclearReviews } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { concernsOf } from '../model/concerns.js';
import { tasksAbove } from '../model/goals.js';
import { summarize } from '../model/indexes.js';
import { commentsOn } from '../model/line-comments.js';
import { proposals } from '../model/proposals.js';
import { liveSubmission, submittedTasks } from '../model/stage.js';
import type { Entry, Submission, Task } from '../model/state.js';
import { awaitsReview, wordsFor } from '../model/steering.js';
import { baseOf, readChange } from '../project/change.js';
import { policyOrWarn } from '../project/policy.js';
import { fetchTarget, requireTarget } from '../project/target.js';
import { type EvidenceEntry, isEvidence, toEvidenceView } from '../views/entries.js';
import { endOfOutput } from '../views/output-text.js';
import { toApprovals, toQuestions, toQueuedView, toTaskView } from '../views/task-view.js';
import { shortId } from '../views/text.js';
import { diffText } from './diffs.js';
import { submittedHandoff } from './statements.js';

export interface ReviewRequest {
  task: string;
  /** Go by what this clone has, without asking the home remote. */
  offline?: boolean;
  /** Colour the diffs as the user's git does. */
  colour?: boolean;
}

export interface ReviewWith<Diff> extends Omit<ReviewReply, 'diff' | 'previous'> {
  diff: Diff;
  previous: (Omit<ReviewRound, 'diff'> & { diff: Diff | null }) | null;
}

const FAILED_TESTS_BYTES = 8000;

/** The submissions that await a verdict, oldest first, and then the proposals. */
export async function reviewQueue(
  context: Context,
  { offline }: Pick<ReviewRequest, 'offline'> = {},
): Promise<ReviewQueueReply> {
  const { board } = await latest(context, offline);
  const summaries = submittedTasks(board).map(summarize);
  const awaited = [...summaries.filter((task) => awaitsReview(board, task)), ...proposals(board)];
  return { tasks: awaited.map((task) => toQueuedView(board, task, context.now())) };
}

/** A task's latest submission, with its diff. It runs none of the submitted code. */
export function review(context: Context, request: ReviewRequest): Promise<ReviewReply> {
  return reviewWith(context, request, (from, to) => diffText(context.repository.git, from, to, request));
}

/** A review whose diffs are whatever `diffOf` makes of their two ends. */
export async function reviewWith<Diff>(
  context: Context,
  request: ReviewRequest,
  diffOf: (from: string, to: string) => Diff | Promise<Diff>,
): Promise<ReviewWith<Diff>> {
  const { git } = context.repository;
  const snapshot = await latest(context, request.offline);
  const { board, fetched } = snapshot;
  const task = findTask(board, request.task);
  const { submission, name } = task;
  if (!submission) {
    throw refused('not-submitted', `'${name}' has never been submitted`, {
      data: { task: name },
      hint: `run 'git handoff show ${name}'`,
    });
  }
  const target = await (fetched ? fetchTarget(context, { work: true }) : requireTarget(context.repository));
  const { commit, id } = submission;
  if (!(await hasCommits(git, commit))) {
    throw unavailable('work-missing', `commit ${shortId(commit)} of '${name}' is not in this clone`, {
      hint: submission.landing
        ? `run 'git show ${shortId(submission.landing.commit)}'`
        : "run 'git handoff sync' where it was submitted, then here",
    });
  }
  // The base is worked out here, since a submitter could name one that hides part of its change.
  const change = await readChange(git, board, { task, commit, position: (board.entry(id) as Entry).position }, target);
  const isOpen = !submission.landing && change.commits.length > 0;
  const base = (isOpen && (await baseOf(git, change, target))) || submission.base;
  const policy = await policyOrWarn(context, target);
  const { gate, hold } = liveSubmission(task)
    ? await presentGate(git, board, task, { target, policy, base, commit })
    : { gate: submission.gate, hold: undefined };
  const handoff = submittedHandoff(board, task);
  const history = board.effectiveHistory(task.uid);
  return {
    task: toTaskView(board, task, context.now()),
    base,
    approvals: toApprovals(board, submission, gate),
    hold: submission.gate.hold ?? null,
    failedTests: await failedTestsOf(context, snapshot, hold),
    advice: [
      ...history.filter(({ annotations }) => annotations?.advice?.submission === id),
      ...unclearReviews(board, task),
    ].flatMap(({ type, author, body }) => (type === 'note' ? { agent: author.agent, text: body.text } : [])),
    notes: notesFor(board, task),
    context: handoff.context,
    evidence: handoff.reports.map(({ envelope }) => toEvidenceView(board.entry(envelope) as EvidenceEntry)),
    questions: toQuestions(history),
    concerns: concernsOf(board, task, history),
    builtOn: [...new Set(change.underlying.filter(({ fate }) => fate !== 'landed').map((each) => each.task.name))],
    previous: await previousRound(git, board, task, base, diffOf),
    diff: await diffOf(base, commit),
  };
}

function notesFor(board: Board, task: Task): ReviewReply['notes'] {
  const notes = wordsFor(board, task).flatMap((word) =>
    word.type === 'note' ? { agent: word.author.agent, text: word.body.text } : [],
  );
  const stops = tasksAbove(board, task).flatMap(({ name, block, ownership }) =>
    block?.stopped
      ? { agent: (board.entry(ownership) as Entry).author.agent, text: `This is a part of '${name}'. ${block.reason}` }
      : [],
  );
  return [...notes, ...stops];
}

async function latest(context: Context, offline: boolean | undefined): Promise<Snapshot & { fetched: boolean }> {
  const fresh = offline ? undefined : await orWarn(context, 'this may be out of date', () => freshSnapshot(context));
  return { ...(fresh ?? (await readSnapshot(context))), fetched: fresh !== undefined };
}

/** How the change fails the target's own tests, if it is held for that. Another machine may have run them. */
async function failedTestsOf(
  context: Context,
  snapshot: Snapshot & { fetched: boolean },
  hold: ReviewHold | undefined,
): Promise<ReviewReply['failedTests']> {
  const { reason, evidence } = hold?.reasons.find((each) => each.evidence) ?? {};
  const run = evidence ? snapshot.board.entry(evidence) : undefined;
  if (!reason || !run || !isEvidence(run)) return null;
  const { home, fetched } = snapshot;
  const isElsewhere = home && fetched && run.author.key !== callerOf(context).key;
  const complete = isElsewhere
    ? await withAttachments(context, snapshot, home.within(context.repository, ATTACHMENTS_MS))
    : snapshot;
  const [report] = await readReports(context, complete, [run.body.report]);
  const output = report?.status === 'intact' ? endOfOutput(report.bytes, FAILED_TESTS_BYTES) : null;
  return { reason, report: run.body.report.sha256, output };
}

/** The round before this one. It is moved to the new base first, so that a rebase does not show as the worker's change. */
async function previousRound<Diff>(
  git: Git,
  board: Board,
  task: Task,
  base: string,
  diffOf: (from: string, to: string) => Diff | Promise<Diff>,
): Promise<ReviewWith<Diff>['previous']> {
  const { id, commit } = task.submission as Submission;
  const history = board.effectiveHistory(task.uid);
  const before = history.slice(
    0,
    history.findIndex((entry) => entry.id === id),
  );
  const round = before.findLast(({ annotations }) => annotations?.submission);
  const earlier = round?.annotations?.submission;
  if (!earlier) return null;
  const end = before.findLast(({ annotations }) => annotations?.returned?.submission === round.id);
  const outcome = {
    commit: earlier.commit,
    why: end?.annotations?.returned?.why ?? null,
    reason: (end && 'reason' in end.body && end.body.reason) || null,
    comments: commentsOn(before, round.id),
  };
  if (!(await hasCommits(git, earlier.commit, earlier.base))) return { ...outcome, diff: null };
  const moved =
    earlier.base === base
      ? earlier.commit
      : (await mergeInto(git, (await requireCommit(git, base)).tree, [earlier.base], earlier.commit)).tree;
  return { ...outcome, diff: await diffOf(moved, commit) };
}

async function hasCommits(git: Git, ...commits: string[]): Promise<boolean> {
  return (await readObjects(git, commits)).every((object) => object?.type === 'commit');
}
