// What a task's history says of the attempts at it. Every machine reads the same count, and no restart resets it.
import type { DispatchedAnnotation, ReturnedAnnotation } from '../generated/types.js';
import type { Board } from './board.js';
import { MERGE_QUEUE } from './stage.js';
import { type Entry, isHandoff, type Task } from './state.js';

export interface PastAttempts {
  /** The attempts that failed, and the submissions that came back through a fault of their own. */
  charged: number;
  /** The submissions that came back because other work landed first. */
  conflicts: number;
  /** How many of the latest attempts changed nothing. */
  unchanged: number;
  /** How often a check failed that also failed on the target. */
  redTarget: number;
  /** Why the latest submission came back, if it did. */
  returned: ReturnedAnnotation['why'] | undefined;
  /** The envelope that tells of the latest setback. */
  last: Entry | undefined;
  /** That setback cost no attempt, so the next start has the number of the one before. */
  isRepeat: boolean;
}

/** Counts from the last answer or reopening, as a person has then looked at the task. */
export function pastAttemptsOf(history: Entry[]): PastAttempts {
  const past: PastAttempts = {
    charged: 0,
    conflicts: 0,
    unchanged: 0,
    redTarget: 0,
    returned: undefined,
    last: undefined,
    isRepeat: false,
  };
  let base: string | undefined;
  let conflictedBase: string | undefined;
  for (const entry of since(history, ({ type }) => type === 'reopen')) {
    const { attempt, submission, returned } = entry.annotations ?? {};
    const { charged } = past;
    if (submission) {
      base = submission.base;
      past.unchanged = 0;
      past.returned = undefined;
    }
    if (returned) {
      past.returned = returned.why;
      // A second conflict from the same base shows that the worker did not merge the target.
      if (returned.why !== 'outdated')
        past[returned.why === 'conflict' && base !== conflictedBase ? 'conflicts' : 'charged']++;
      if (returned.why === 'conflict') conflictedBase = base;
    }
    if (attempt?.outcome === 'red-target') past.redTarget++;
    if (attempt?.charged) {
      past.charged++;
      past.unchanged = attempt.outcome === 'unchanged' ? past.unchanged + 1 : 0;
    }
    if (returned || attempt?.charged || attempt?.outcome === 'red-target' || attempt?.outcome === 'refused') {
      past.last = entry;
      past.isRepeat = past.charged === charged;
    }
  }
  return past;
}

/** The envelope that sent the latest submission back, if one did. A reopening since does not mend what it came back for. */
export function standingReturn(history: Entry[]): Entry | undefined {
  const last = presentLife(history).findLast(({ annotations }) => annotations?.returned || annotations?.submission);
  return last?.annotations?.returned && last;
}

/** The notes on the reviews of the task's latest submission that ended with no verdict. */
export function unclearReviews(board: Board, { uid, submission }: Task): Entry[] {
  const afterwards = since(board.effectiveHistory(uid), ({ id }) => id === submission?.id);
  return afterwards.filter(({ annotations }) => annotations?.attempt?.outcome === 'no-verdict');
}

/** The history since the task was last done or abandoned. Work from before that is never taken up again. */
export function presentLife(history: Entry[]): Entry[] {
  return since(history, ({ type }) => type === 'done' || type === 'abandon');
}

/** Whether someone takes the task to work on it, and not only to land or to stop it. */
export function isWorkersClaim({ type, author, annotations }: Entry): boolean {
  return (type === 'claim' || type === 'resume') && author.agent !== MERGE_QUEUE && !annotations?.stopped;
}

/** The id of the worktree that has the task's latest work. */
export function latestWorktree(history: Entry[]): string | null {
  const last = presentLife(history).findLast(
    (entry) => isWorkersClaim(entry) || ('origin' in entry.body && entry.body.origin === 'move'),
  );
  return (last && (isHandoff(last) ? last.body.handoff.worktree : last.author.worktree)) ?? null;
}

/** The snapshot of unfinished work that an envelope names. */
export function workIn(entry: Entry): string | undefined {
  return isHandoff(entry) ? entry.body.handoff.carry?.commit : entry.annotations?.saved?.commit;
}

/** The tips of the target, or grounds of a stack, that the ledger says the task's present work has been built on, oldest first. */
export function recordedTips(history: Entry[]): string[] {
  return presentLife(history).flatMap(({ annotations }) => {
    const { dispatched, based, submission } = annotations ?? {};
    return dispatched?.tip ?? based?.tip ?? (submission?.on ? submission.base : submission?.tip) ?? [];
  });
}

/** The claim with which a run first took up the task's present work. */
export function firstDispatch(history: Entry[]): Entry | undefined {
  return presentLife(history).find(({ annotations }) => annotations?.dispatched);
}

export function isDispatched(board: Board, { claim }: Pick<Task, 'claim'>): boolean {
  return claim !== null && board.entry(claim.id)?.annotations?.dispatched !== undefined;
}

/** What the run that made the task's latest worker's claim asks of its work. */
export function dispatchTerms(history: Entry[]): DispatchedAnnotation {
  return history.findLast(isWorkersClaim)?.annotations?.dispatched ?? {};
}

function since(history: Entry[], isStart: (entry: Entry) => boolean): Entry[] {
  return history.slice(history.findLastIndex(isStart) + 1);
}
