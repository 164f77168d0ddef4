// Tasks as replies give them.

import type {
  Approvals,
  ChildResultView,
  Gate,
  HandoffView,
  Question,
  SubmissionView,
  TaskLink,
  TaskSummaryView,
  TaskView,
} from '../generated/types.js';
import type { Board } from '../model/board.js';
import { costOf, isWrittenNote } from '../model/cost.js';
import { goalOf } from '../model/goals.js';
import { summarize } from '../model/indexes.js';
import { questionsIn } from '../model/questions.js';
import { unlandedBelow } from '../model/stack.js';
import { countedApprovals, isInQueue, submitterOf } from '../model/stage.js';
import {
  type ChildResult,
  type Entry,
  type EntryOf,
  type HandoffState,
  hasExpired,
  type Submission,
  type Task,
  type TaskSummary,
} from '../model/state.js';
import { isOutdated } from '../model/steering.js';
import { type EvidenceEntry, isEvidence, taskNameOf, toEntryView, toEvidenceView } from './entries.js';
import { toGoalView } from './goal-view.js';

export function toSummaryView(task: TaskSummary, now: Date): TaskSummaryView {
  const { name, uid, title, state, priority, labels, claim, handoff, block, stage, landed, createdAt, updatedAt } =
    task;
  return {
    id: name,
    uid,
    title,
    state,
    priority,
    labels,
    claim: claim && {
      id: claim.id,
      agent: claim.holder.agent,
      key: claim.holder.key,
      generation: claim.generation,
      expiresAt: claim.expiresAt,
      expired: hasExpired(claim, now.toISOString()),
      branch: claim.branch,
    },
    handoff: handoff && toHandoffView(handoff),
    block,
    stage,
    ...(task.isGoal && { isGoal: true }),
    pullRequest: task.pullRequest ?? null,
    landed: landed && { commit: landed.commit, target: landed.target, tested: landed.tested },
    createdAt,
    updatedAt,
  };
}

export function toTaskView(board: Board, task: Task, now: Date): TaskView {
  const { body, spec, after, parent, commands, scan } = task.definition;
  const history = board.history(task.uid);
  const goal = goalOf(board, task);
  const notes = history.filter(isWrittenNote).filter(({ setAside }) => !setAside);
  return {
    ...toSummaryView(summarize(task), now),
    body,
    revision: task.revision.number,
    generation: task.generation,
    spec,
    branch: task.branch,
    after: board.tasks(after).map(toLink),
    parent: parent ? toLink(board.requireTask(parent)) : null,
    children: board.tasks(task.children).map(toLink),
    requires: { commands, scan, ...(scan && task.scanRepositories?.length && { repositories: task.scanRepositories }) },
    goal: goal ? toGoalView(board, goal) : null,
    deferredUntil: task.deferredUntil ?? null,
    foundDuring: task.foundDuring ? toLink(board.requireTask(task.foundDuring)) : null,
    result: task.result,
    costUsd: costOf(board, task),
    submission: task.submission && toSubmissionView(board, task.submission),
    imported: task.imported && { source: task.imported.source, id: task.imported.id },
    notes: notes.map(({ id, author, time, body: { text, imported } }) => ({
      envelope: id,
      text,
      agent: imported?.author ?? author.agent,
      time: imported?.time ?? time,
    })),
    evidence: history.filter(isEvidence).map(toEvidenceView),
    results: task.results.map((result) => toResultView(board, result)),
    setAside: history.filter((entry) => entry.setAside).map((entry) => toEntryView(board, entry)),
  };
}

/** A summary that also says what the task waits for, if that is a review or the work below it. */
export function toQueuedView(board: Board, task: TaskSummary, now: Date): TaskSummaryView {
  if (!isInQueue(task.stage)) return toSummaryView(task, now);
  const whole = board.requireTask(task.uid);
  const below = unlandedBelow(board, whole).map(({ name }) => name);
  const outdated = isOutdated(board, whole);
  return {
    ...toSummaryView(task, now),
    ...(outdated && { outdated }),
    ...(task.stage === 'review' && !outdated && { approvals: toApprovals(board, whole.submission as Submission) }),
    ...(below.length > 0 && { landsAfter: below }),
  };
}

export function toApprovals(board: Board, submission: Submission, gate: Gate = submission.gate): Approvals {
  return {
    needed: gate.approvals,
    reasons: gate.reasons,
    by: countedApprovals(board, submission, gate).map(({ author }) => author.agent),
    person: gate.person ?? false,
  };
}

function toSubmissionView(board: Board, submission: Submission): SubmissionView {
  const { id, commit, base, target, result, pushed } = submission;
  const approvals = toApprovals(board, submission);
  return { id, commit, base, target, agent: submitterOf(submission).agent, result, pushed, approvals };
}

export function toQuestions(history: Entry[]): Question[] {
  return questionsIn(history).map(({ question, answer }) => ({
    question: question.body.reason,
    askedBy: question.author.agent,
    answer: answer ? (answer.body.reason ?? '') : null,
    answeredBy: answer?.author.agent ?? null,
  }));
}

/** Why a task is blocked, or was abandoned. */
export function reasonOf(board: Board, task: Task): string | null {
  const end = task.state === 'abandoned' ? board.entry(task.ownership) : undefined;
  return end?.type === 'abandon' ? end.body.reason : (task.block?.reason ?? null);
}

export function toHandoffView({ id, origin, status, from, to, time, next }: HandoffState): HandoffView {
  return { id, origin, status, from, to, time, next };
}

export function toLink({ name, definition, state }: Task): TaskLink {
  return { id: name, title: definition.title, state };
}

export function toResultView(board: Board, { envelope, delivered }: ChildResult): ChildResultView {
  const end = board.entry(envelope) as EntryOf<'done' | 'block' | 'abandon'>;
  const common = {
    envelope,
    task: taskNameOf(board, end) as string,
    agent: end.author.agent,
    time: end.time,
    delivered,
  };
  if (end.type !== 'done') {
    return {
      ...common,
      outcome: end.type === 'block' ? 'blocked' : 'abandoned',
      text: end.body.reason,
      evidence: [],
      changedPaths: [],
      branch: null,
      commit: null,
    };
  }
  const evidence = end.preconditions.evidence.map((id) => toEvidenceView(board.entry(id) as EvidenceEntry));
  return {
    ...common,
    outcome: 'done',
    text: end.body.result,
    evidence,
    changedPaths: end.body.changes.paths.map(({ path }) => path),
    branch: end.annotations?.landing?.target ?? end.body.fingerprint.branch,
    commit: end.annotations?.landing?.commit ?? end.body.fingerprint.head,
  };
}
