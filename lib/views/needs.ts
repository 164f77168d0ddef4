// What needs a person, why, and the command that goes on with it. `run`, `summary`, `status` and the board all ask here.
import type { Need, NeedKind } from '../generated/types.js';
import { unclearReviews } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { allConflicts } from '../model/edit-conflicts.js';
import { progressOf, tasksAbove, tasksBelow } from '../model/goals.js';
import { summarize } from '../model/indexes.js';
import { awaitsPersonAtHost } from '../model/pull-request.js';
import { stageOf } from '../model/stage.js';
import type { Submission, Task, TaskSummary } from '../model/state.js';
import { awaitsReview } from '../model/steering.js';
import { describeConflict, toConflictView } from './conflict-text.js';
import { droppedText } from './dropped-text.js';
import { awaitedText } from './landing-text.js';
import { pullRequestLine } from './pull-request-text.js';
import { plural } from './text.js';

interface Kind {
  /** What the need is called in a list. */
  label: string;
  /** The words after `git handoff`, with ID for the task's name. */
  commands: string[];
  /** The person expects it, so `run` does not exit 1 for it. */
  isExpected?: true;
  /** Why the task has this need, if it has. A kind without it is found by the caller. */
  find?(task: TaskSummary, board: Board): string | false | null | undefined;
}

/** The most urgent first. A task has the first need that fits it. */
export const NEEDS: Record<NeedKind, Kind> = {
  dropped: {
    label: 'dropped',
    commands: ['reopen ID', 'abandon ID --reason TEXT'],
  },
  stuck: {
    label: 'stuck',
    commands: ['answer ID TEXT'],
    find: ({ block, uid }, board) =>
      block?.human && board.entry(board.requireTask(uid).ownership)?.annotations?.stuck && block.reason,
  },
  question: {
    label: 'question',
    commands: ['answer ID TEXT'],
    find: ({ block }) => block?.human && block.reason,
  },
  review: {
    label: 'review',
    commands: ['review ID'],
    find: (task, board) => awaitsReview(board, task) && reviewNeedText(board, board.requireTask(task.uid)),
  },
  proposed: {
    label: 'proposed',
    commands: ['review ID'],
    find: (task, board) => task.stage === 'proposed' && !isPartOfProposal(board, task) && proposalText(board, task),
  },
  'pull-request': {
    label: 'pull request',
    commands: [],
    isExpected: true,
    find: (task) => awaitsPersonAtHost(task) && pullRequestLine({ pullRequest: task.pullRequest ?? null }),
  },
  stopped: {
    label: 'stopped',
    isExpected: true,
    commands: ['reopen ID'],
    find: (task, board) => task.block?.stopped && !isPartOfStopped(board, task) && task.block.reason,
  },
  blocked: {
    label: 'blocked',
    commands: ['reopen ID'],
    find: ({ block, stage, uid }, board) =>
      block && !block.stopped && stage === null && wasBlockedUnderRun(board, board.requireTask(uid)) && block.reason,
  },
  conflict: {
    label: 'edits conflict',
    commands: ['edit ID --resolve take', 'edit ID --resolve keep'],
  },
  obstacle: {
    label: 'put aside',
    commands: ['show ID'],
  },
};

const KINDS = Object.keys(NEEDS) as NeedKind[];

/** It reads no open or ended task. `dropped` are the landed tasks that the target lacks, which only git can tell. */
export function needsOf(board: Board, dropped: Task[] = []): Need[] {
  const needs = dropped
    .map(summarize)
    .flatMap((task) => (task.landed ? toNeed(task, 'dropped', droppedText(task.landed)) : []));
  for (const state of ['blocked', 'waiting'] as const) {
    for (const task of board.queue(state)) {
      const need = needOf(board, task);
      if (need) needs.push(need);
    }
  }
  for (const conflict of allConflicts(board))
    needs.push(toNeed(summarize(conflict.task), 'conflict', describeConflict(toConflictView(board, conflict))));
  return needs.sort((one, other) => KINDS.indexOf(one.why) - KINDS.indexOf(other.why));
}

export function needOf(board: Board, task: TaskSummary): Need | undefined {
  for (const why of KINDS) {
    const detail = NEEDS[why].find?.(task, board);
    if (typeof detail === 'string') return toNeed(task, why, detail);
  }
  return undefined;
}

export function toNeed({ name, title }: Pick<TaskSummary, 'name' | 'title'>, why: NeedKind, detail: string): Need {
  return { id: name, title, why, detail, commands: commandsFor(why, name) };
}

export function commandsFor(why: NeedKind, task: string): string[] {
  return NEEDS[why].commands.map((words) => `git handoff ${words.replace('ID', () => task)}`);
}

export function reviewNeedText(board: Board, task: Task): string {
  const awaited = awaitedText((task.submission as Submission).gate);
  const unclear = unclearReviews(board, task).length;
  return unclear > 0 ? `${awaited}; ${plural(unclear, 'review')} ended with no clear verdict` : awaited;
}

/** The tasks of a proposed plan are accepted with it. */
function isPartOfProposal(board: Board, { parent }: TaskSummary): boolean {
  return parent !== null && stageOf(board.requireTask(parent)) === 'proposed';
}

/** Reopening a part would not start it while a task above it is stopped. */
function isPartOfStopped(board: Board, { uid }: TaskSummary): boolean {
  return tasksAbove(board, board.requireTask(uid)).some(({ block }) => block?.stopped);
}

/** A goal has no task while its planner waits for an answer. */
function proposalText(board: Board, { title, children, isGoal }: TaskSummary): string {
  if (isGoal && children.length === 0) return `its planner has a question: ${title}`;
  const { total } = progressOf(tasksBelow(board, { children }));
  return children.length > 0 ? `a plan of ${plural(total, 'task')} is proposed: ${title}` : `it is proposed: ${title}`;
}

/** A person who blocks a task knows of it. Nobody knows of one that an unattended agent has blocked. */
function wasBlockedUnderRun(board: Board, { ownership }: Task): boolean {
  const { preconditions = {} } = board.entry(ownership) ?? {};
  const claim = 'claim' in preconditions ? preconditions.claim : undefined;
  return typeof claim === 'string' && board.entry(claim)?.annotations?.dispatched !== undefined;
}
