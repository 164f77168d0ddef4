// The tasks that a run is about.

import { findTask } from '../actions/find-task.js';
import type { Board } from '../model/board.js';
import { summarize } from '../model/indexes.js';
import { hasLabels } from '../model/ready.js';
import { type TaskSummary, UNFINISHED_STATES } from '../model/state.js';
import type { Settings } from './settings.js';

export class Scope {
  private readonly named: Set<string>;
  private readonly labels: string[];
  private readonly parent: string | undefined;

  constructor(board: Board, { tasks, labels, parent }: Pick<Settings, 'tasks' | 'labels' | 'parent'>) {
    this.named = new Set(tasks.map((name) => findTask(board, name).uid));
    this.labels = labels;
    this.parent = parent === undefined ? undefined : findTask(board, parent).uid;
  }

  /** A task cannot finish before its parts, so they share its name and its labels here, however deep they lie. */
  has(board: Board, task: TaskSummary): boolean {
    const { named, labels, parent } = this;
    return (
      (named.size === 0 || isOrLiesBelow(board, task, ({ uid }) => named.has(uid))) &&
      isOrLiesBelow(board, task, (each) => hasLabels(each, labels)) &&
      (parent === undefined || isOrLiesBelow(board, task, (each) => each.parent === parent))
    );
  }

  *unfinished(board: Board): Iterable<TaskSummary> {
    for (const state of UNFINISHED_STATES) for (const task of board.queue(state)) if (this.has(board, task)) yield task;
  }
}

function isOrLiesBelow(board: Board, task: TaskSummary, test: (task: TaskSummary) => boolean): boolean {
  let each = task;
  while (!test(each)) {
    if (!each.parent) return false;
    each = summarize(board.requireTask(each.parent));
  }
  return true;
}
