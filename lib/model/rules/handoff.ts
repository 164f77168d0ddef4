// Statements that leave a handoff, and take it up or withdraw it.
import { refused } from '../../errors.js';
import type { HandoffOrigin } from '../../generated/types.js';
import type { Board } from '../board.js';
import { shellLine } from '../command-line.js';
import { type EntryOf, type HandoffEntry, type HandoffState, type Run, type Task, taskOf } from '../state.js';
import { assertHolder, assertState, assertUnchanged, endRun, startRun } from './claims.js';

export function yieldTask(task: Task, entry: EntryOf<'yield'>, board: Board): void {
  assertHolder(task, entry, entry.preconditions.claim);
  leave(board, task, entry, 'yielded');
}

export function recover(task: Task, entry: EntryOf<'recover'>, board: Board): void {
  assertUnchanged(task, entry.preconditions.ownership);
  assertState(task, 'recover', 'open', 'claimed', 'waiting', 'blocked');
  leave(board, task, entry, 'displaced');
}

export function offer(task: Task, entry: EntryOf<'offer'>, board: Board): void {
  assertUnchanged(task, entry.preconditions.ownership);
  assertState(task, 'hand off', 'open');
  leave(board, task, entry, 'yielded');
}

export function redirect(task: Task, entry: EntryOf<'redirect'>): void {
  const handoff = assertHandoff(task, entry);
  assertState(task, 'redirect', 'waiting');
  handoff.to = entry.body.to;
  task.ownership = entry.id;
}

export function resume(task: Task, entry: EntryOf<'resume'>): void {
  const handoff = assertHandoff(task, entry);
  assertResumable(task, entry.author.agent);
  startRun(task, entry);
  handoff.status = 'resumed';
  task.mustObserve = true;
}

export function close(task: Task, entry: EntryOf<'close'>): void {
  const handoff = assertHandoff(task, entry);
  if (handoff.status === 'waiting') endRun(task, entry, 'released', 'open');
  handoff.status = 'closed';
}

export function assertResumable(task: Task, agent: string): void {
  assertState(task, 'resume', 'waiting');
  const to = task.handoff?.to;
  if (!to || to === agent) return;
  throw refused('wrong-recipient', `cannot resume '${task.name}' as '${agent}': it was handed to '${to}'`, {
    data: { task: task.name, to },
    hint: `to take it instead, first run: git handoff redirect ${task.name} --to ${shellLine([agent])}`,
  });
}

/** A handoff as it stood when it was made. */
export function handoffState(entry: HandoffEntry): HandoffState {
  const { to, worktree, context } = entry.body.handoff;
  const origin: HandoffOrigin = entry.type === 'offer' ? entry.body.origin : entry.type;
  const from = entry.type === 'recover' ? entry.body.from : entry.author.agent;
  const next = context.exact_next_action ?? null;
  return { id: entry.id, origin, status: 'waiting', from, to, worktree, time: entry.time, next };
}

function leave(board: Board, task: Task, entry: HandoffEntry, outcome: Run['outcome']): void {
  const { revision, reports } = entry.body.handoff;
  const defining = board.entry(revision);
  if ((defining?.type !== 'add' && defining?.type !== 'edit') || taskOf(defining) !== task.uid) {
    throw refused('unknown-revision', `the handoff names a revision that '${task.name}' never had`);
  }
  for (const { envelope, sha256, bytes } of reports) {
    const evidence = board.entry(envelope);
    const report = evidence?.type === 'capture' || evidence?.type === 'scan' ? evidence.body.report : undefined;
    if (report?.sha256 !== sha256 || report.bytes !== bytes)
      throw refused('unknown-report', `the handoff names report ${sha256}, which was not captured`);
  }
  endRun(task, entry, outcome, 'waiting');
  task.handoff = handoffState(entry);
}

function assertHandoff(task: Task, { preconditions }: EntryOf<'redirect' | 'resume' | 'close'>): HandoffState {
  assertUnchanged(task, preconditions.ownership);
  const { handoff } = task;
  if (handoff?.id === preconditions.handoff && handoff.status !== 'closed') return handoff;
  throw refused('handoff-changed', `that handoff of '${task.name}' has been closed or replaced`, {
    hint: `run 'git handoff show ${task.name}'`,
  });
}
