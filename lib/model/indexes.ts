// Saves tasks and entries together with the rows that point at them, so that the two never disagree.

import { type Draft, type EntryIndex, operationKey, ordinal } from './board.js';
import { pullRequestOf } from './pull-request.js';
import { indexReadiness } from './ready-index.js';
import { landingOf, stageOf } from './stage.js';
import { type Entry, hasEnded, type Task, type TaskSummary, taskOf } from './state.js';

export function saveTask(board: Draft, task: Task): void {
  const before = board.task(task.uid);
  const oldRows = before ? rowsOf(before) : new Map<string, unknown>();
  const newRows = rowsOf(task);
  for (const key of oldRows.keys()) if (!newRows.has(key)) board.remove(key);
  for (const [key, value] of newRows) if (oldRows.get(key) !== value) board.write(key, value);
  indexReadiness(board, before, task);
  if (before?.state === task.state) return;
  board.updateStore(({ counts }) => {
    if (before) counts[before.state]--;
    counts[task.state]++;
  });
}

export function summarize(task: Task): TaskSummary {
  const { uid, name, state, claim, handoff, block, children, deferredUntil, createdAt, updatedAt } = task;
  const { title, priority, labels, after, parent } = task.definition;
  return {
    uid,
    name,
    title,
    state,
    priority,
    labels,
    after,
    parent,
    children,
    claim,
    handoff,
    block,
    stage: stageOf(task),
    landed: landingOf(task),
    isGoal: task.goal && true,
    pullRequest: pullRequestOf(task),
    deferredUntil,
    costUsd: task.costUsd,
    createdAt,
    updatedAt,
  };
}

function rowsOf(task: Task): Map<string, unknown> {
  const rows = new Map<string, unknown>([
    [`task/${task.uid}`, task],
    [`name/${task.name}`, task.uid],
    [`queue/${task.state}/${queueOrder(task)}/${ordinal(task.position)}`, summarize(task)],
  ]);
  if (task.goal) {
    const order = hasEnded(task) ? `ended/${queueOrder(task)}` : 'unfinished';
    rows.set(`goal/${order}/${ordinal(task.position)}`, task.uid);
  }
  for (const worktree of worktreesOf(task)) if (worktree) rows.set(`worktree/${worktree}/${task.uid}`, task.uid);
  return rows;
}

function queueOrder(task: Task): string {
  if (!hasEnded(task)) return `${task.definition.priority}/${task.createdAt}`;
  return task.updatedAt.replace(/\d/g, (digit) => String(9 - Number(digit)));
}

function worktreesOf(task: Task): (string | null | undefined)[] {
  if (hasEnded(task)) return [];
  const lost = task.runs.filter(({ outcome }) => outcome === 'displaced' || outcome === 'set-aside');
  const handedOff = task.handoff?.status === 'closed' ? null : task.handoff?.worktree;
  return [task.claim?.holder.worktree, handedOff, ...lost.map(({ holder }) => holder.worktree)];
}

export function saveEntry(board: Draft, entry: Entry): void {
  const { position } = entry;
  const index = (name: EntryIndex, value: string | null): void => {
    if (value) board.index(name, value, position);
  };
  board.write(`entry/${ordinal(position)}`, entry);
  board.write(`envelope/${entry.id}`, position);
  const operation = operationKey(entry.author, entry.operation.id);
  // The first use of an operation id stands. A later one can only have been set aside.
  if (entry.operation.part === 1 && !(entry.setAside && board.read(operation))) board.write(operation, position);
  index('history', taskOf(entry) ?? 'store');
  if (entry.setAside) index('aside', entry.author.key);
  else if (entry.type === 'redact') index('redacted', entry.body.sha256);
  if (entry.type === 'capture' || entry.type === 'scan') {
    index('report', entry.body.report.sha256);
    index('head', entry.body.after.head);
    index('content', entry.body.after.content);
    if (entry.body.kind !== 'file') index('content', entry.body.before.content);
  }
  if (entry.type === 'done') index('content', entry.body.fingerprint.content);
  if ('handoff' in entry.body) index('content', entry.body.handoff.fingerprint.content);
}
