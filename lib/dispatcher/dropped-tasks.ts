// The landed tasks that a run has found the target to lack, and the tasks that must wait because of them.
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { prerequisitesOf } from '../model/graph.js';
import { landingOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { findDropped } from '../project/dropped-landings.js';
import { fetchTarget, type Target } from '../project/target.js';

export class DroppedTasks {
  private readonly context: Context;
  /** By task, the commit as which it had landed. */
  private commits = new Map<string, string>();
  /** The latest search, with the target and the count of finished tasks for which it holds. */
  private search: { key: string; found: Promise<Task[]> } | undefined;

  constructor(context: Context) {
    this.context = context;
  }

  get any(): boolean {
    return this.commits.size > 0;
  }

  /** Fetches the target, and looks at what it lacks. */
  async fetchTarget(): Promise<Target> {
    const { board } = await readSnapshot(this.context, { quiet: true });
    const target = await fetchTarget(this.context);
    await this.update(board, target);
    return target;
  }

  /** `target` must have been fetched after `board` was read, so that it is no older than any landing there. */
  async update(board: Board, target: Target): Promise<void> {
    const key = `${target.commit} ${board.store.counts.done}`;
    const { git } = this.context.repository;
    if (this.search?.key !== key) this.search = { key, found: findDropped(git, board, target, { isFetched: true }) };
    const { found } = this.search;
    const tasks = await found.catch((error: unknown) => {
      this.search = undefined;
      throw error;
    });
    this.commits = new Map(tasks.map((task) => [task.uid, landingOf(task)?.commit as string]));
  }

  /** Those that nobody has reopened or abandoned since. */
  on(board: Board): Task[] {
    return board.tasks(this.commits.keys()).filter((task) => landingOf(task)?.commit === this.commits.get(task.uid));
  }

  /** Those that the task builds on. */
  before(board: Board, task: Task): Task[] {
    if (!this.any) return [];
    const needed = new Set(prerequisitesOf(board, task));
    return this.on(board).filter(({ uid }) => needed.has(uid));
  }
}
