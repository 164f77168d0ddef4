// Stacked work is begun on submissions that have not landed yet. The ledger names them, so that every machine can tell
// whether the work still stands on what it was made on.
import { isWorkersClaim, presentLife } from './attempts.js';
import type { Board } from './board.js';
import { unfinishedBefore } from './graph.js';
import { liveSubmission, MERGE_QUEUE } from './stage.js';
import { type Entry, hasEnded, type Task } from './state.js';

/** The commit that stacked work is built on: the target with the submissions of `on`, lowest first. */
export interface Ground {
  tip: string;
  on: string[];
}

/** What the task's present work was last built on, unless that is the target itself. */
export function groundOf(board: Board, task: Task): Ground | undefined {
  return latestGround(presentLife(board.effectiveHistory(task.uid)));
}

export function latestGround(history: Entry[]): Ground | undefined {
  const last = history.findLast((entry) => entry.annotations?.based || isWorkersClaim(entry));
  return last && groundIn(last);
}

/** The ground that a claim or a note records. */
export function groundIn({ annotations }: Entry): Ground | undefined {
  const { tip, on } = annotations?.dispatched ?? annotations?.based ?? {};
  return tip && on ? { tip, on } : undefined;
}

/** The submissions that the task's latest submission stands on, lowest first. */
export function submissionsBelow(board: Board, { submission }: Task): string[] {
  return (submission && board.entry(submission.id)?.annotations?.submission?.on) || [];
}

/** The tasks that made these submissions. */
export function tasksOf(board: Board, submissions: string[]): Task[] {
  return board.tasks(submissions.flatMap((id) => board.entry(id)?.subject ?? []));
}

/** The tasks that must land before the task's submission can, lowest first. */
export function unlandedBelow(board: Board, task: Task): Task[] {
  return tasksOf(board, submissionsBelow(board, task)).filter(({ state }) => state !== 'done');
}

/** What keeps a task from being submitted: its parts, and the dependencies that its work is not built on. */
export function unfinishedBesideStack(board: Board, task: Task, on?: string[]): Task[] {
  const unfinished = unfinishedBefore(board, task);
  if (unfinished.length === 0) return [];
  const below = tasksOf(board, on ?? groundOf(board, task)?.on ?? []);
  return unfinished.filter(({ uid }) => !below.some((lower) => lower.uid === uid));
}

/** The tasks below a submission whose work has been taken back since it was built on them. */
export function changedBelow(board: Board, task: Task): Task[] {
  return submissionsBelow(board, task).flatMap((id) => {
    const [lower] = tasksOf(board, [id]);
    const history = lower ? board.effectiveHistory(lower.uid) : [];
    return lower && isTakenBack(history.slice(history.findIndex((entry) => entry.id === id) + 1)) ? lower : [];
  });
}

/**
 * Whether the entries after a submission have put its change in doubt. A round that only resolves a conflict with the target has
 * not: the lander merges and checks the work above as it does any other.
 */
export function isTakenBack(since: Entry[]): boolean {
  let isResolving = false;
  for (const { type, author, annotations } of since) {
    const { submission, returned } = annotations ?? {};
    if (type === 'abandon' || annotations?.revert || (returned && returned.why !== 'conflict')) return true;
    // The round that follows a person's word or stop does more than resolve.
    if (isResolving && (annotations?.word || annotations?.stopped)) return true;
    if (submission || returned) isResolving = returned !== undefined;
    const isWithdrawal =
      ['close', 'claim', 'resume', 'block', 'recover'].includes(type) && author.agent !== MERGE_QUEUE;
    if (isWithdrawal && !isResolving) return true;
  }
  return false;
}

/** The abandoned tasks that the task's work was built on, until a person has had it go on without them. */
export function abandonedBelow(board: Board, task: Task): Task[] {
  const abandoned = tasksOf(board, groundOf(board, task)?.on ?? []).filter(({ state }) => state === 'abandoned');
  if (abandoned.length === 0) return [];
  const answeredAt = board.effectiveHistory(task.uid).findLast(({ type }) => type === 'reopen')?.position ?? 0;
  return abandoned.filter(({ ownership }) => (board.entry(ownership) as Entry).position > answeredAt);
}

/**
 * The tasks whose submissions a task would be built on, lowest first. Undefined unless it waits only for submitted work, all of
 * which `mustWait` says cannot land yet.
 */
export function stackFor(board: Board, task: Task, mustWait: (lower: Task) => boolean): Task[] | undefined {
  if (!board.tasks(task.children).every(hasEnded)) return undefined;
  const stack = new Map<string, Task>();
  const met = new Set<string>();
  const add = (lower: Task): boolean => {
    if (met.has(lower.uid)) return stack.has(lower.uid);
    met.add(lower.uid);
    if (!liveSubmission(lower) || !mustWait(lower) || changedBelow(board, lower).length > 0) return false;
    if (![...unlandedBelow(board, lower), ...unfinishedBefore(board, lower)].every(add)) return false;
    stack.set(lower.uid, lower);
    return true;
  };
  return unfinishedBefore(board, task).every(add) ? [...stack.values()] : undefined;
}
