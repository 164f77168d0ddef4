// What the writes to a task have in common.
import { invalid, refused } from '../errors.js';
import type { TaskWriteReply } from '../generated/types.js';
import type { WriteOptions } from '../ledger/admission.js';
import type { Context } from '../ledger/context.js';
import type { DecisionInput, Written } from '../ledger/transaction.js';
import { assertBytesWithin, DAY, HOUR, LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { lostRun, requireHolder } from '../model/holder.js';
import { type Claim, type Entry, type Task, taskOf } from '../model/state.js';
import { toTaskView } from '../views/task-view.js';
import { findHeld } from './find-task.js';

const DEFAULT_TTL_MS = 4 * HOUR;

export interface TaskRequest extends WriteOptions {
  /** A task's name, a unique prefix of it, or a handoff's id. It may be left out where only one task can be meant. */
  task?: string;
  /** Why, for the record. */
  reason?: string;
}

export interface HolderRequest extends TaskRequest {
  /** Proves a claim that was made in another session or worktree. */
  generation?: number;
}

export interface SeenRequest {
  /** The id of the task's latest change of hands or of state, as the caller saw it. After any other, the request is refused. */
  expectOwnership?: string;
}

export function assertOwnershipSeen({ name, ownership }: Task, { expectOwnership }: SeenRequest): void {
  if (expectOwnership === undefined || expectOwnership === ownership) return;
  throw refused('ownership-changed', `'${name}' has moved on since you saw it`, { data: { task: name } });
}

/** The task and the claim under which the caller may act on it. */
export function asHolder(
  { board, caller }: Pick<DecisionInput, 'board' | 'caller'>,
  verb: string,
  request: HolderRequest,
): { task: Task; claim: Claim } {
  const task = findHeld(board, caller, request);
  return { task, claim: requireHolder(caller, task, verb, request.generation) };
}

/**
 * The precondition for a verb that anyone may use on an unclaimed task, and only the holder on a claimed one. A worker
 * that was displaced is refused too, since it may believe that it still holds the task.
 */
export function holderOrAnyone(
  { caller }: DecisionInput,
  task: Task,
  verb: string,
  request: HolderRequest,
): { claim: string } | { ownership: string } {
  if (!task.claim && request.generation === undefined && !lostRun(caller, task)) return { ownership: task.ownership };
  return { claim: requireHolder(caller, task, verb, request.generation).id };
}

/** The fields that every lifecycle envelope has. */
export function lifecycle(
  task: Task,
  { reason }: Pick<TaskRequest, 'reason'>,
): { reason: string | null; spec: string | null } {
  if (reason !== undefined) assertBytesWithin('reason', reason, LIMITS.text);
  return { reason: reason || null, spec: task.definition.spec };
}

export function requireText(field: string, text: string | undefined, limit: number = LIMITS.text): string {
  if (typeof text !== 'string' || text.trim() === '')
    throw invalid('invalid-field', `${field} must not be empty`, { data: { field } });
  assertBytesWithin(field, text, limit);
  return text;
}

export function assertTtl(ttlMs: number | undefined): void {
  if (ttlMs === undefined || (ttlMs > 0 && ttlMs <= LIMITS.claimMs)) return;
  throw invalid('invalid-field', `ttl must be more than zero, and within the limit of ${LIMITS.claimMs / DAY} days`, {
    data: { field: 'ttl' },
  });
}

export function expiry(time: string, ttlMs: number = DEFAULT_TTL_MS): string {
  return new Date(Date.parse(time) + ttlMs).toISOString();
}

/** The task that a command's last envelope was about, as it is now. */
export function writtenTask({ board, entries }: Written): Task {
  return board.requireTask(taskOf(entries.at(-1) as Entry) as string);
}

export function taskReply(context: Context, written: Written): TaskWriteReply {
  return { task: toTaskView(written.board, writtenTask(written), context.now()), receipt: written.receipt };
}

/** The precondition of evidence: the claim under which it was begun, if that has lasted, and otherwise none. */
export function claimIfItLasted(board: Board, uid: string, claim: string): { claim?: string } {
  return board.requireTask(uid).claim?.id === claim ? { claim } : {};
}
