// What a person has said to a task's worker, and whether its work has seen that. Every clone reads the same answer from
// the ledger, so it holds whichever machine submits or lands.
import type { Definition } from '../generated/types.js';
import { isWorkersClaim, presentLife } from './attempts.js';
import type { Board } from './board.js';
import { changedFields } from './edit-conflicts.js';
import { tasksAbove } from './goals.js';
import { changedBelow } from './stack.js';
import { liveSubmission } from './stage.js';
import type { Entry, EntryOf, Task, TaskSummary } from './state.js';

export type Word = EntryOf<'note' | 'edit'>;

/** The fields of a task that say what its worker is to do, as opposed to when. */
const ASKED_FIELDS = ['title', 'body', 'spec', 'commands', 'scan'] as const;

export type AskedField = (typeof ASKED_FIELDS)[number];

export function askedChanges(before: Definition, now: Definition): AskedField[] {
  const changed = changedFields(before, now);
  return ASKED_FIELDS.filter((field) => changed.includes(field));
}

/** The id of the `add` or `edit` that made the task ask for what it does now. */
export function askedRevision(board: Board, task: Task): string {
  let entry = board.entry(task.revision.id) as EntryOf<'add' | 'edit'>;
  while (entry.type === 'edit') {
    const before = board.entry(entry.preconditions.revision) as EntryOf<'add' | 'edit'>;
    if (askedChanges(before.body.definition, entry.body.definition).length > 0) break;
    entry = before;
  }
  return entry.id;
}

/** A person's `note`, or their `edit` of what the task asks for. Verdicts, answers and agents' notes are not words. */
export function isPersonsWord(entry: Entry): entry is Word {
  return entry.annotations?.word !== undefined;
}

/** The words since the task's latest worker took it, oldest first. Earlier ones were in that worker's brief. */
export function wordsSinceClaim(history: Entry[]): Word[] {
  const life = presentLife(history);
  const start = life.findLastIndex(isWorkersClaim);
  return start < 0 ? [] : life.slice(start).filter(isPersonsWord);
}

/** The words on a task and on the tasks above it, which hold for their parts too. Oldest first. */
export function wordsFor(board: Board, task: Task): Word[] {
  return [task, ...tasksAbove(board, task)]
    .flatMap(({ uid }) => board.effectiveHistory(uid).filter(isPersonsWord))
    .sort((one, other) => one.position - other.position);
}

/**
 * The words that the task's latest work under `run` has not seen, be it under way or submitted. Such work must not land.
 * Work that was claimed by hand has none, as nothing can reach its worker. Only what `asOf` knows to be heard counts.
 */
export function unseenWords(board: Board, task: Task, asOf: Board = board): Word[] {
  const life = presentLife(board.effectiveHistory(task.uid));
  const claim = life.findLast(isWorkersClaim);
  if (!claim?.annotations?.dispatched) return [];
  // What an agent is told after it has submitted is not in the submitted commit.
  const submission = liveSubmission(task)?.id;
  const end = submission ? life.findIndex(({ id }) => id === submission) : life.length;
  const records = life.slice(0, end).filter(({ id, annotations }) => annotations?.heard && asOf.entry(id));
  const heard = new Set(records.flatMap(({ annotations }) => annotations?.heard?.words ?? []));
  return wordsFor(board, task).filter(({ id, position }) => position > claim.position && !heard.has(id));
}

/** Whether a submission goes back to a worker whatever its approvals: a person's word or the work below it has overtaken it. */
export function isOutdated(board: Board, task: Task): boolean {
  return changedBelow(board, task).length > 0 || unseenWords(board, task).length > 0;
}

/** Out-of-date work keeps the stage `review` until it is sent back, but a review of it would be wasted. */
export function awaitsReview(board: Board, { uid, stage }: Pick<TaskSummary, 'uid' | 'stage'>): boolean {
  return stage === 'review' && !isOutdated(board, board.requireTask(uid));
}
