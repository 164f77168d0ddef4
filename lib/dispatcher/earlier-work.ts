// Finds the work from which a new worktree goes on.

import { pathOfWorktree } from '../actions/whereabouts.js';
import { refused } from '../errors.js';
import { readObjects } from '../git/objects.js';
import { openRepository } from '../git/repository.js';
import { readWorkSnapshot, snapshotCommit, snapshotWork, type WorkSnapshot } from '../git/work-snapshot.js';
import type { Context } from '../ledger/context.js';
import { presentLife, workIn } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { HandoffEntry, Task } from '../model/state.js';
import { fetchTarget } from '../project/target.js';
import { observe } from '../workspace/observe.js';

/** Undefined to start from the target. It throws rather than start a handoff afresh, which would drop its work unnoticed. */
export async function earlierWork(context: Context, board: Board, task: Task): Promise<WorkSnapshot | undefined> {
  const handoff = task.state === 'waiting' ? (board.entry(task.handoff?.id as string) as HandoffEntry) : undefined;
  if (handoff && !workIn(handoff))
    return task.handoff?.origin === 'delegate' ? undefined : leftBehind(context, task, handoff);
  const named = presentLife(board.effectiveHistory(task.uid)).flatMap((entry) => workIn(entry) ?? []);
  const latest = named.at(-1);
  if (!latest) return undefined;
  const { git } = context.repository;
  if (!(await readWorkSnapshot(git, latest))) await fetchTarget(context, { work: true });
  for (const commit of handoff ? [latest] : named.toReversed()) {
    const work = await readWorkSnapshot(git, commit);
    if (work) return work;
  }
  if (handoff) throw outOfReach(task, 'its carried work has not reached this clone');
  context.warn(`the work saved for '${task.name}' has not reached this clone, so it starts again from the target`);
  return undefined;
}

/** A copy of the files of a handoff that carries none. The worktree that has them is only read. */
async function leftBehind(context: Context, task: Task, { body }: HandoffEntry): Promise<WorkSnapshot> {
  const { repository } = context;
  const { worktree, fingerprint } = body.handoff;
  const { head, content, dirty } = fingerprint;
  if (head && content && !dirty && (await readObjects(repository.git, [head]))[0])
    return snapshotCommit(repository.git, { commit: head, tree: content }, context.now());
  const path = await pathOfWorktree(repository, worktree);
  if (path === null) throw outOfReach(task, 'its handoff carries no code, and its files are in another clone');
  const there = await openRepository(path, repository.git.env);
  if ((await observe({ ...context, repository: there })).fingerprint.content !== content)
    throw outOfReach(task, `the files in '${path}' have changed since it was handed off`);
  return snapshotWork(there, context.now());
}

function outOfReach({ name }: Task, why: string): Error {
  return refused('work-missing', why, {
    hint: `resume it where its files are and run 'git handoff yield ${name} --carry', or start it afresh with 'git handoff close ${name}'`,
  });
}
