// Where a submission stands. A stage ends as soon as an envelope without an annotation moves the task, so a plain
// `close` or takeover withdraws a submission and leaves the board right.
import type { Author, Gate, LandingAnnotation, Stage } from '../generated/types.js';
import type { Board } from './board.js';
import type { Entry, Submission, Task } from './state.js';

/** The reserved receiver of every submission, and the name under which `land` holds a task. */
export const MERGE_QUEUE = 'merge-queue';

export function stageOf({ uid, state, submission, ownership, wasProposed }: Task): Stage | null {
  if (wasProposed && state === 'blocked' && ownership === uid) return 'proposed';
  return submission?.ownership === ownership ? submission.stage : null;
}

export function landingOf(task: Task): LandingAnnotation | null {
  return stageOf(task) === 'landed' ? (task.submission as Submission).landing : null;
}

export function isInQueue(stage: Stage | null): boolean {
  return stage === 'review' || stage === 'queued' || stage === 'pull-request' || stage === 'landing';
}

/** The submission that is on its way to the target, if there is one. With `id`, only if it is that one. */
export function liveSubmission(task: Task, id?: string): Submission | undefined {
  const { submission } = task;
  return submission && isInQueue(stageOf(task)) && (id ?? submission.id) === submission.id ? submission : undefined;
}

/** The tasks that are in review, queued or landing, in the order in which they were submitted. */
export function submittedTasks(board: Board): Task[] {
  const summaries = [...board.queue('waiting'), ...board.queue('claimed')].filter(({ stage }) => isInQueue(stage));
  const placed = board
    .tasks(summaries.map(({ uid }) => uid))
    .map((task) => ({ task, position: (board.entry((task.submission as Submission).id) as Entry).position }));
  return placed.sort((one, other) => one.position - other.position).map(({ task }) => task);
}

export function submitterOf({ authors }: Submission): Author {
  return authors.at(-1) as Author;
}

/** The same name on the same machine, or the same session under any name. */
export function isSameAuthor(one: Author, other: Author): boolean {
  return (
    one.key === other.key && (one.agent === other.agent || (one.session !== null && one.session === other.session))
  );
}

/**
 * The approvals that a gate accepts: one for each reviewer, by a key that is still trusted, and none by an author. Where the
 * gate says so, each is also by a person, and by someone who could see the hold.
 */
export function countedApprovals(board: Board, submission: Submission, gate: Gate = submission.gate): Entry[] {
  const since = (gate.since && board.entry(gate.since)?.position) || 0;
  const counted: Entry[] = [];
  for (const approval of submission.approvals.map((id) => board.entry(id) as Entry)) {
    const { author, position } = approval;
    const others = [...submission.authors, ...counted.map((each) => each.author)];
    if (position < since || others.some((other) => isSameAuthor(author, other))) continue;
    const { person, hold } = approval.annotations?.approval ?? {};
    if (gate.person && !person) continue;
    if (gate.hold && hold !== gate.hold) continue;
    if (board.trusts(author.key) && (gate.reviewers?.includes(author.key) ?? true)) counted.push(approval);
  }
  return counted;
}

/** The approvals and the advice that a task's submission has had since it was last held or weakened. */
export function verdictsOn(board: Board, { uid, submission }: Task): Entry[] {
  if (!submission) return [];
  const { since, hold } = submission.gate;
  const start = Math.max(...[submission.id, since, hold].map((id) => (id && board.entry(id)?.position) || 0));
  return board.effectiveHistory(uid).filter(({ position, annotations }) => {
    const verdict = annotations?.approval ?? annotations?.advice;
    return position > start && verdict?.submission === submission.id;
  });
}

export function isApproved(board: Board, submission: Submission, gate: Gate = submission.gate): boolean {
  return countedApprovals(board, submission, gate).length >= gate.approvals;
}

/** The stage of a submission that no lander holds. */
export function waitingStage(board: Board, submission: Submission): Stage {
  return isApproved(board, submission) ? approvedStage(submission) : 'review';
}

/** Where a submission that lacks no approval waits: at the host if its branch was pushed, and else in the merge queue. */
export function approvedStage({ pushed }: Pick<Submission, 'pushed'>): Stage {
  return pushed ? 'pull-request' : 'queued';
}
