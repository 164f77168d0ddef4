// What a commit would add to the target. The answer must not include other tasks' commits that its branch was built on.

import type { Git } from '../git/git.js';
import { type LoggedCommit, readLog } from '../git/log.js';
import { type Merge, mergeBase, mergeCommits, mergeInto } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Board } from '../model/board.js';
import { groundIn } from '../model/stack.js';
import { liveSubmission } from '../model/stage.js';
import type { Entry, Task } from '../model/state.js';

/** A commit of the change's history that was submitted before, and is not in the target's history. */
export interface Underlying {
  commit: string;
  task: Task;
  /** `landed`: it was squashed or rebased onto the target. `dropped`: its task was sent back, withdrawn or abandoned. */
  fate: 'landed' | 'pending' | 'dropped';
}

export interface Change {
  commit: string;
  /** The commits that are this task's own, newest first. */
  commits: LoggedCommit[];
  underlying: Underlying[];
  /** The commits of its history at which a run put the underlying ones together, for it to be built on. */
  grounds: string[];
  /** An earlier round of this task lies beneath another task's commits, so no merge base separates the two. */
  entangled: boolean;
  /** It shares no history with the target in this clone, so git cannot merge it. */
  unrelated: boolean;
}

/** `position` is that of the submission, if the commit has been submitted. */
export async function readChange(
  git: Git,
  board: Board,
  { task, commit, position = Infinity }: { task: Task; commit: string; position?: number },
  target: CodeCommit,
): Promise<Change> {
  const history = await readLog(git, [commit, `^${target.commit}`]);
  const underlying = history.flatMap((each) =>
    board
      .entriesBy('submitted', each.commit)
      // Of two tasks that submit the same commit, the first brings it.
      .filter(({ subject }, _, [first]) => subject === first?.subject)
      .filter((submitted) => each.commit !== commit || submitted.position < position)
      .flatMap((submitted) => underlyingOf(board, task, each.commit, submitted)),
  );
  const unrelated =
    history.some(({ parents }) => parents.length === 0) && !(await mergeBase(git, commit, [target.commit]));
  if (underlying.length === 0)
    return { commit, commits: history, underlying, grounds: [], entangled: false, unrelated };
  const recorded = new Set(board.effectiveHistory(task.uid).map((entry) => groundIn(entry)?.tip));
  const grounds = history.map((each) => each.commit).filter((each) => recorded.has(each));
  const others = [target.commit, ...beneath({ underlying, grounds })];
  const commits = await readLog(git, [commit, ...others.map((each) => `^${each}`)]);
  const isOwnRound = ({ commit: id }: LoggedCommit): boolean =>
    id !== commit && board.entriesBy('submitted', id).some(({ subject }) => subject === task.uid);
  const buried = history.filter((each) => !commits.some((own) => own.commit === each.commit));
  return {
    commit,
    commits,
    underlying,
    grounds,
    unrelated,
    entangled: underlying.some(({ fate }) => fate !== 'landed') && buried.some(isOwnRound),
  };
}

function underlyingOf(board: Board, own: Task, commit: string, submitted: Entry): Underlying[] {
  const task = board.requireTask(submitted.subject as string);
  const later = board.effectiveHistory(task.uid).filter(({ position }) => position > submitted.position);
  const landed = later.some(({ annotations }) => annotations?.landing);
  if (task.uid !== own.uid)
    return [{ commit, task, fate: landed ? 'landed' : liveSubmission(task) ? 'pending' : 'dropped' }];
  // What this task landed and then had reverted is its own change again.
  return landed && !later.some(({ annotations }) => annotations?.revert) ? [{ commit, task, fate: 'landed' }] : [];
}

/** The commits that the change is built on and the target lacks, the uppermost first. */
export function beneath({ underlying, grounds }: Pick<Change, 'underlying' | 'grounds'>): string[] {
  return [...new Set([...grounds, ...underlying.map(({ commit }) => commit)])];
}

/** Where the change begins. Undefined if it shares no history with the target. */
export function baseOf(git: Git, change: Change, target: CodeCommit): Promise<string | undefined> {
  return mergeBase(git, change.commit, [target.commit, ...beneath(change)]);
}

/** Merges the task's own commits, and none of those underneath them. */
export function mergeChange(git: Git, change: Change, onto: CodeCommit): Promise<Merge> {
  if (change.underlying.length === 0) return mergeCommits(git, onto.commit, change.commit);
  return mergeInto(git, onto.tree, [...new Set([onto.commit, ...beneath(change)])], change.commit);
}

export async function addsNothing(git: Git, change: Change, onto: CodeCommit): Promise<boolean> {
  if (change.commits.length === 0 || change.commits[0]?.tree === onto.tree) return true;
  if (change.unrelated) return false;
  const { tree, conflicts } = await mergeChange(git, change, onto);
  return conflicts.length === 0 && tree === onto.tree;
}

/** The line that leaves only the task's own commits on its branch. */
export function rebaseLine(change: Change, target: string): string {
  const [newest] = beneath(change);
  return newest ? `git rebase --onto ${target} ${newest.slice(0, 12)}` : `git rebase ${target}`;
}
