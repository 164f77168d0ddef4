// The tasks that a run is about.
import { findTask } from '../actions/find-task.js';
import { UNFINISHED_STATES } from '../actions/tasks/list.js';
import type { Board } from '../model/board.js';
import { hasLabels } from '../model/ready.js';
import type { TaskSummary } from '../model/state.js';
import type { Settings } from './settings.js';

export class Scope {
  private readonly named: Set<string>;
  private readonly labels: string[];
  private readonly parent: string | undefined;

  constructor(board: Board, { tasks, labels, parent }: Settings) {
    this.named = new Set(tasks.map((name) => findTask(board, name).uid));
    this.labels = labels;
    this.parent = parent === undefined ? undefined : findTask(board, parent).uid;
  }

  has(board: Board, task: TaskSummary): boolean {
    return (
      (this.named.size === 0 || this.named.has(task.uid)) && hasLabels(task, this.labels) && this.isBelow(board, task)
    );
  }

  *unfinished(board: Board): Iterable<TaskSummary> {
    for (const state of UNFINISHED_STATES) for (const task of board.queue(state)) if (this.has(board, task)) yield task;
  }

  private isBelow(board: Board, { parent }: TaskSummary): boolean {
    if (this.parent === undefined) return true;
    for (let above = parent; above; above = board.task(above)?.definition.parent ?? null)
      if (above === this.parent) return true;
    return false;
  }
}
