// Brings earlier work up to the present target, before an agent goes on with it.

import { readMoves, targetFindings } from '../gate/whole-change/facts.js';
import { decide } from '../gate/whole-change/flaws.js';
import { type Journal, saveJournal } from '../gate/whole-change/journal.js';
import { ownCommitsOnTarget } from '../gate/whole-change/target-moves.js';
import { commitMerge } from '../git/commit-work.js';
import { readHead } from '../git/content.js';
import { isAncestor } from '../git/history.js';
import { withoutHooks } from '../git/hooks.js';
import { mergeCommits } from '../git/merge.js';
import { operationIn } from '../git/operation.js';
import { hasConflicts } from '../git/work-snapshot.js';
import { noteStatement } from '../landing/statements.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import { pastAttemptsOf, recordedTips, standingReturn } from '../model/attempts.js';
import { groundOf } from '../model/stack.js';
import type { GroundCommit } from '../project/ground.js';
import { shortId } from '../views/text.js';
import { commitFiles } from './collect/commit-files.js';
import { closeAttempt, openJournal } from './collect/keep-journal.js';
import { mergeMessage } from './collect/marked-merge.js';
import { MENDS, markInStep } from './collect/mend.js';
import { mergeBranch, unmergedWork } from './collect/merge-branch.js';
import { type TaskWorktree, workOn } from './collect/task-worktree.js';
import type { HeldTask } from './held-task.js';
import type { Run } from './job.js';
import { isOwnProgram, takeBack, untouchedMerge } from './offered-merge.js';

interface Merged {
  /** The paths that are left with conflict markers. */
  conflicts: string[];
  /** Whether an earlier merge was taken back, so that the agent can make it itself. */
  isTakenBack?: boolean;
}

export interface CaughtUp extends Merged {
  journal: Journal;
}

const NOT_MERGED: Merged = { conflicts: [] };

export async function catchUp(
  run: Run,
  holder: Context,
  { task, place }: HeldTask,
  target: GroundCommit,
): Promise<CaughtUp> {
  const { repository } = holder;
  const { board } = await readSnapshot(holder, { quiet: true });
  const history = board.effectiveHistory(task.uid);
  const isFresh = (await readHead(repository.git)).commit === target.commit;
  // Work that was carried here was last seen by its agent under an earlier claim.
  const carriedFrom = recordedTips(history.filter(({ id }) => id !== task.claim?.id)).at(-1);
  const journal = await openJournal(repository, board, task, carriedFrom ?? target.commit);
  const worktree: TaskWorktree = { run, place, repository, board, task, target, journal, leftOut: [] };
  // Commits that reached the target after an attempt was judged were put there by a person.
  if (!closeAttempt(journal) && journal.attempts.length > 0)
    journal.reported.push(
      ...(await ownCommitsOnTarget(repository.git, target, journal, await readMoves(repository, journal))),
    );
  const merged = isFresh && journal.base === target.commit ? NOT_MERGED : await bringUp(worktree, holder.agent);
  saveJournal(repository, journal);
  const isRecorded =
    recordedTips(history).at(-1) === target.commit && groundOf(board, task)?.on.join() === target.on?.join();
  if (journal.base === target.commit && !isRecorded) {
    const text = `The work goes on from ${target.on ? 'the submitted work below it' : target.name} at ${shortId(target.commit)}`;
    const note = noteStatement(task, text, { based: { tip: target.commit, ...(target.on && { on: target.on }) } });
    await transact({ ...run.context, agent: holder.agent }, { verb: 'run', request: {}, decide: () => [note] });
  }
  return { journal, ...merged };
}

async function bringUp(worktree: TaskWorktree, agent: string): Promise<Merged> {
  const { run, repository, board, task, target, journal, place } = worktree;
  const { git } = repository;
  const history = board.effectiveHistory(task.uid);
  const { last } = pastAttemptsOf(history);
  const returned = standingReturn(history)?.annotations?.returned?.why;
  const mayMergeItself = isOwnProgram(run, agent);
  const hasFallenShort = returned === 'conflict' && last?.annotations?.attempt !== undefined;
  const untouched = mayMergeItself && hasFallenShort ? await untouchedMerge(worktree) : undefined;
  const others = await unmergedWork(worktree);
  const isInStep = journal.base === target.commit && (await isAncestor(git, target.commit, 'HEAD'));
  if (!untouched && !others && isInStep) return NOT_MERGED;
  const { branch } = await readHead(git);
  // The agent was in the middle of something, which is its own to finish.
  if (!branch || branch === target.branch || operationIn(repository) || (await hasConflicts(git))) return NOT_MERGED;
  if (decide(await commitFiles(worktree, `Work in progress on ${task.name}`), target.name).step !== 'accept')
    return NOT_MERGED;
  if (untouched) {
    await takeBack(worktree, untouched);
    return { conflicts: [], isTakenBack: true };
  }
  const conflicts = others ? await mergeBranch(worktree, others) : [];
  // An undoing is mended first, and may then show commits that the target has dropped.
  for (let mends = 0; mends < 2; mends++) {
    const work = await workOn(worktree);
    if (!work) return { conflicts };
    const findings = await targetFindings(work, board, task);
    const decision = decide(findings.facts, target.name);
    if (decision.step !== 'mend') break;
    const { newConflicts = [] } = await MENDS[decision.flaw](worktree, work, findings);
    conflicts.push(...newConflicts);
  }
  // Only a submitted commit is known to be the whole change, so only a merge into one can be taken back.
  const marked = await mergeTarget(worktree, {
    mayConflict: !mayMergeItself || returned === 'conflict' || returned === 'outdated',
  });
  if (!marked) return { conflicts };
  await markInStep(worktree, target.commit);
  await place.updateSubmodules();
  return { conflicts: [...new Set([...conflicts, ...marked])] };
}

/** Returns the paths in conflict, or undefined if it has not merged. */
async function mergeTarget(
  { repository, target, journal }: TaskWorktree & { target: GroundCommit },
  { mayConflict }: { mayConflict: boolean },
): Promise<string[] | undefined> {
  const git = withoutHooks(repository);
  const head = (await readHead(git)).commit as string;
  let conflicts: string[] = [];
  if (await isAncestor(git, head, target.commit)) {
    const flags = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-verify-signatures'];
    await git.bytes(['-c', 'maintenance.auto=false', 'merge', ...flags, target.commit], { network: true });
  } else if (!(await isAncestor(git, target.commit, head))) {
    const merge = await mergeCommits(git, head, target.commit);
    if (merge.conflicts.length > 0 && !mayConflict) return undefined;
    const message = mergeMessage(target.on ? 'the work that this builds on' : target.name, merge);
    conflicts = await commitMerge(repository, { ...merge, parents: [head, target.commit], message }, target.commit);
  }
  journal.conflicts.push(...conflicts);
  return conflicts;
}
