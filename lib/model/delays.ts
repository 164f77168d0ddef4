// Why a task that waits for no other is still not offered: it is put off, or a task above it cannot go on. A delay is no
// rule. It only keeps a task out of the queue, so the task can still be claimed by name.
import type { Board } from './board.js';
import { waitedForBy } from './graph.js';
import { summarize } from './indexes.js';
import { clearChildrenByParent, clearDeferredTasks, clearOpenTasks, countClearOpenTasks } from './ready-index.js';
import { hasEnded, type Task, type TaskSummary } from './state.js';

export interface Delay {
  /** The name of the task itself, or of the one above it. */
  task: string;
  why: 'deferred' | 'abandoned' | 'blocked' | 'handed-off' | 'prerequisite';
  until?: string;
}

const BY_STATE: Partial<Record<Task['state'], Delay['why']>> = {
  abandoned: 'abandoned',
  blocked: 'blocked',
  waiting: 'handed-off',
};

/** The delays on one board at one time. Each parent is judged once. */
export class Delays {
  private readonly board: Board;
  private readonly time: string;
  private readonly byParent = new Map<string, Delay | undefined>();

  constructor(board: Board, time: string) {
    this.board = board;
    this.time = time;
  }

  on({ name, parent, deferredUntil: until }: TaskSummary): Delay | undefined {
    if (until && until > this.time) return { task: name, why: 'deferred', until };
    return parent ? this.below(parent) : undefined;
  }

  /** The open tasks that can start, by priority and then age. */
  *freeTasks(): Iterable<TaskSummary> {
    for (const task of clearOpenTasks(this.board)) if (!this.on(task)) yield task;
  }

  countFree(): number {
    let delayed = 0;
    for (const { parent, count } of clearChildrenByParent(this.board)) if (this.below(parent)) delayed += count;
    for (const task of clearDeferredTasks(this.board))
      if (this.on(task) && !(task.parent && this.below(task.parent))) delayed++;
    return countClearOpenTasks(this.board) - delayed;
  }

  private below(uid: string): Delay | undefined {
    if (!this.byParent.has(uid)) {
      const parent = this.board.requireTask(uid);
      const why = BY_STATE[parent.state] ?? (this.waitsOutside(parent) ? 'prerequisite' : undefined);
      this.byParent.set(uid, why ? { task: parent.name, why } : this.on(summarize(parent)));
    }
    return this.byParent.get(uid);
  }

  /** A dependency that itself waits for one of the parent's descendants does not count, or neither could ever start. */
  private waitsOutside(parent: Task): boolean {
    const awaited = hasEnded(parent)
      ? []
      : this.board.tasks(parent.definition.after).filter((other) => !hasEnded(other));
    if (awaited.length === 0) return false;
    const family = new Set(parent.children);
    for (const uid of family) for (const child of this.board.requireTask(uid).children) family.add(child);
    for (const uid of family)
      for (const other of waitedForBy(this.board.requireTask(uid))) if (other !== parent.uid) family.add(other);
    return awaited.some(({ uid }) => !family.has(uid));
  }
}
