import { readWork } from '../../gate/whole-change/facts.js';
import type { Journal } from '../../gate/whole-change/journal.js';
import type { Work } from '../../gate/whole-change/work.js';
import { readHead } from '../../git/content.js';
import { mergeBase } from '../../git/merge.js';
import type { Repository } from '../../git/repository.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import { baseOf, readChange } from '../../project/change.js';
import type { Target } from '../../project/target.js';
import type { Run } from '../job.js';
import type { Workplace } from '../workplace.js';

/** A task's worktree while no agent is at work in it, and what is known of both. */
export interface TaskWorktree {
  run: Run;
  place: Workplace;
  repository: Repository;
  board: Board;
  task: Task;
  target: Target;
  journal: Journal;
  /** The litter that has been taken out so far. */
  leftOut: string[];
}

/** Undefined if HEAD has no commit, or shares no history with the target. */
export async function workOn({ repository, board, task, target, journal }: TaskWorktree): Promise<Work | undefined> {
  const { git } = repository;
  const { commit, tree } = await readHead(git);
  if (!commit) return undefined;
  const change = await readChange(git, board, { task, commit }, target);
  // A force-push can leave the target with none of its old history.
  const base =
    (await baseOf(git, change, target)) ?? (await mergeBase(git, commit, [journal.base]).catch(() => undefined));
  return base ? readWork(repository, journal, { head: { commit, tree }, target, change, base }) : undefined;
}
