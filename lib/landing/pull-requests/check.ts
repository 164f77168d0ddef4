// The clean check of a pull request's head.
import type { Failure } from '../../checkouts/check-run.js';
import { isNetworkFault } from '../../checkouts/network-fault.js';
import { refused } from '../../errors.js';
import { checkStack } from '../../gate/blame.js';
import type { Checker } from '../../gate/checker.js';
import { plumbingCommit } from '../../git/merge.js';
import type { CodeCommit } from '../../git/revisions.js';
import { makerOf } from '../../model/authorship.js';
import { commandText } from '../../model/command-line.js';
import type { Lander } from '../lander.js';
import { isRedTargetAsked, recheckRedTarget, reportRedTarget } from '../red-target.js';
import type { Head, Scene } from './survey.js';

export interface Checking {
  lander: Lander;
  checker: Checker;
}

/** How the commit fails through a fault of the change. A failure that is the network's or the target's is thrown. */
export async function failureOf(scene: Scene, checking: Checking, tip: CodeCommit): Promise<Failure | undefined> {
  const { git, board, task, target, policy } = scene;
  const { lander, checker } = checking;
  await checker.turnTo([makerOf(board, task)], policy);
  const blame = await checkStack({ git, checker, target, policy }, [{ task, tip }]);
  const failure = 'redTarget' in blame ? blame.failure : blame.culprit?.failure;
  if (failure) assertNoNetworkFault(failure);
  if ('redTarget' in blame) throw await reportRedTarget(lander, target, blame.redTarget);
  return failure;
}

/** The same for the head's merge with the target, unless that has the head's own files. */
export async function failureOfMerge(scene: Scene, checking: Checking, head: Head): Promise<Failure | undefined> {
  const { git, target, task } = scene;
  const { tree } = head.merged;
  if (tree === head.tree) return undefined;
  return failureOf(scene, checking, { commit: await plumbingCommit(git, tree, [target.commit], task.name), tree });
}

/** A merge at the host may have mended the target. */
export async function recheckTarget({ board, task, target, policy }: Scene, checking: Checking): Promise<void> {
  if (!isRedTargetAsked(board)) return;
  await checking.checker.turnTo([makerOf(board, task)], policy);
  await recheckRedTarget(checking, board, target, policy);
}

export function assertNoNetworkFault(failure: Failure): void {
  if (isNetworkFault(failure))
    throw refused('setup-failed', `'${commandText(failure.check.command)}' could not reach the network`);
}
