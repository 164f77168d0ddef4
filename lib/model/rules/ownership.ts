// Statements that take, keep and end a claim.
import { refused } from '../../errors.js';
import type { Board, Draft } from '../board.js';
import { unfinishedBefore } from '../graph.js';
import { saveTask } from '../indexes.js';
import { type Entry, type EntryOf, hasExpired, type Task } from '../state.js';
import { assertHolder, assertState, assertUnchanged, endRun, startRun, wrongState } from './claims.js';
import { assertRevision } from './definition.js';
import { evidenceFor } from './evidence.js';

export function claim(task: Task, entry: EntryOf<'claim'>): void {
  assertUnchanged(task, entry.preconditions.ownership);
  assertState(task, 'claim', 'open', 'blocked', 'claimed');
  const takenOver = entry.body.takeover && entry.body.reason;
  if (task.claim && !takenOver && !hasExpired(task.claim, entry.time)) throw wrongState(task, 'claim');
  startRun(task, entry);
}

/** Counts as a change of ownership, so a rival who saw the claim expired loses to it. */
export function renew(task: Task, entry: EntryOf<'renew'>): void {
  const held = assertHolder(task, entry, entry.preconditions.claim);
  held.renewedAt = entry.time;
  held.expiresAt = entry.body.expiresAt;
  task.ownership = entry.id;
}

export function release(task: Task, entry: EntryOf<'release'>): void {
  assertHolder(task, entry, entry.preconditions.claim);
  endRun(task, entry, 'released', 'open');
}

export function block(task: Task, entry: EntryOf<'block'>, board: Draft): void {
  assertHolderOrUnheld(task, entry);
  endRun(task, entry, 'blocked', 'blocked');
  task.block = { reason: entry.body.reason, human: entry.body.human };
  reportToParent(board, task, entry);
}

export function abandon(task: Task, entry: EntryOf<'abandon'>, board: Draft): void {
  assertHolderOrUnheld(task, entry);
  endRun(task, entry, 'abandoned', 'abandoned');
  reportToParent(board, task, entry);
}

export function done(task: Task, entry: EntryOf<'done'>, board: Draft): void {
  assertHolder(task, entry, entry.preconditions.claim);
  assertRevision(task, entry.preconditions.revision);
  assertNothingUnfinished(board, task);
  if (evidenceFor(task, entry.body.fingerprint.content).join() !== entry.preconditions.evidence.join()) {
    throw refused('evidence-changed', `the evidence for '${task.name}' is not what 'done' named`);
  }
  endRun(task, entry, 'done', 'done');
  task.result = entry.body.result;
  reportToParent(board, task, entry);
}

export function reopen(task: Task, entry: EntryOf<'reopen'>): void {
  assertUnchanged(task, entry.preconditions.ownership);
  assertState(task, 'reopen', 'blocked', 'done', 'abandoned');
  endRun(task, entry, 'released', 'open');
}

export function move(task: Task, entry: EntryOf<'move'>): void {
  assertHolder(task, entry, entry.preconditions.claim);
  endRun(task, entry, 'interrupted', 'open');
  task.branch = entry.body.branch;
}

export function deliver(task: Task, entry: EntryOf<'deliver'>): void {
  for (const id of entry.preconditions.results) {
    const result = task.results.find(({ envelope, delivered }) => envelope === id && !delivered);
    if (!result) throw refused('already-delivered', `result ${id} is not waiting for '${task.name}'`);
    result.delivered = true;
  }
}

function assertHolderOrUnheld(task: Task, entry: EntryOf<'block' | 'abandon'>): void {
  const { claim: claimId, ownership } = entry.preconditions;
  if (claimId) {
    assertHolder(task, entry, claimId);
    return;
  }
  assertUnchanged(task, ownership);
  if (entry.type === 'block') assertState(task, 'block', 'open', 'blocked');
  else assertState(task, 'abandon', 'open', 'blocked', 'waiting');
}

export function assertNothingUnfinished(board: Board, task: Task, verb = 'finish'): void {
  const names = unfinishedBefore(board, task).map(({ name }) => name);
  if (names.length === 0) return;
  throw refused('unfinished-dependency', `cannot ${verb} '${task.name}' before: ${names.join(', ')}`, {
    data: { task: task.name, unfinished: names },
    hint: `run 'git handoff show ${names[0]}'`,
  });
}

function reportToParent(board: Draft, task: Task, entry: Entry): void {
  const parent = task.definition.parent && board.task(task.definition.parent);
  if (!parent) return;
  parent.results.push({ envelope: entry.id, delivered: false });
  saveTask(board, parent);
}
