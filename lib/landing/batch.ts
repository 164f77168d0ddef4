// Stacks the approved submissions on the target, in order. It makes commits, and moves no ref.

import { HandoffError } from '../errors.js';
import { gateOf, touchedBy } from '../gate/gate.js';
import type { Gate, HeldBack } from '../generated/types.js';
import { readObjects } from '../git/objects.js';
import type { CodeCommit } from '../git/revisions.js';
import { isShallow } from '../git/transport.js';
import type { Board } from '../model/board.js';
import { conflictsOf, isRequirement } from '../model/edit-conflicts.js';
import { unfinishedBefore } from '../model/graph.js';
import { countedApprovals } from '../model/stage.js';
import type { Entry, Submission, Task } from '../model/state.js';
import { baseOf, type Change, mergeChange, readChange, rebaseLine } from '../project/change.js';
import { policyAt } from '../project/policy.js';
import { POLICY_FILE, type Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { listOf, plural, shortId } from '../views/text.js';
import { type Committing, rebase, squash } from './commits.js';
import { findOnTarget, wasUndone } from './on-target.js';

export interface Member {
  task: Task;
  /** The target with this change and all before it. */
  tip: CodeCommit;
  /** The commit that brings the change: `tip`, unless the target had it already. */
  commit: string;
  /** Null if the target had it already. */
  before: CodeCommit | null;
  /** The approvals that it needed, and had. */
  gate: Gate;
  /** The policy that it brings. Such a member is the last of its batch. */
  newPolicy?: Policy | null;
}

export interface Batch {
  members: Member[];
  /** A change that was undone counts as `rejected`, since merging the target would not mend it. */
  conflicts: { task: Task; reason: string; paths: string[]; cause?: 'rejected' }[];
  /** `gate` is set where approvals are lacking. */
  heldBack: (HeldBack & { uid: string; gate?: Gate })[];
}

export interface Stacking extends Committing {
  board: Board;
  target: Target;
  policy: Policy | null;
  method: Policy['method'];
  warn(message: string): void;
  /** Why this machine may not execute a task's code, if it may not. */
  barTo(task: Task): string | undefined;
}

type Outcome =
  | { member: Member }
  | { conflict: string; paths?: string[]; cause?: 'rejected' }
  | { heldBack: HeldBack['why']; detail: string; gate?: Gate }
  | 'next-batch';

/** A task that is in none of the lists depends on how this batch fares, and belongs in the next. */
export async function planBatch(stacking: Stacking, tasks: Task[]): Promise<Batch> {
  const batch: Batch = { members: [], conflicts: [], heldBack: [] };
  const changes = await readChanges(stacking, tasks);
  for (const [index, task] of tasks.entries()) {
    const outcome = await stack(stacking, batch.members, task, changes[index]);
    if (outcome === 'next-batch') continue;
    if ('conflict' in outcome)
      batch.conflicts.push({ task, reason: outcome.conflict, paths: outcome.paths ?? [], cause: outcome.cause });
    else if ('heldBack' in outcome)
      batch.heldBack.push({
        uid: task.uid,
        task: task.name,
        why: outcome.heldBack,
        detail: outcome.detail,
        gate: outcome.gate,
      });
    else batch.members.push(outcome.member);
    // Whatever follows a new policy must be judged by it.
    if (batch.members.at(-1)?.newPolicy !== undefined) break;
  }
  return batch;
}

/** Undefined for a submission whose commit this clone lacks. */
async function readChanges({ git, board, target }: Stacking, tasks: Task[]): Promise<(Change | undefined)[]> {
  const submissions = tasks.map(({ submission }) => submission as Submission);
  const present = await readObjects(
    git,
    submissions.map(({ commit }) => commit),
  );
  const changes: (Change | undefined)[] = [];
  for (const [index, { id, commit }] of submissions.entries()) {
    const { position } = board.entry(id) as Entry;
    changes.push(
      present[index] && (await readChange(git, board, { task: tasks[index] as Task, commit, position }, target)),
    );
  }
  return changes;
}

async function stack(stacking: Stacking, members: Member[], task: Task, change: Change | undefined): Promise<Outcome> {
  const { git, board, target, policy } = stacking;
  const submission = task.submission as Submission;
  const onto = members.at(-1)?.tip ?? target;
  const bar = stacking.barTo(task);
  if (bar) return { heldBack: 'execute-from', detail: bar };
  if (submission.target !== target.branch)
    return { heldBack: 'other-target', detail: `it was submitted for ${submission.target}, not ${target.branch}` };
  if (!change)
    return {
      heldBack: 'missing-commit',
      detail: `commit ${shortId(submission.commit)} has not reached this clone; run 'git handoff sync' where it was submitted`,
    };
  if (conflictsOf(board, task).some(isRequirement))
    return {
      heldBack: 'edit-conflict',
      detail: "two edits of its requirements conflict; 'git handoff status' says how to settle that",
    };
  if (isUprooted(change, submission) && (await isShallow(git)))
    return { heldBack: 'missing-commit', detail: "this shallow clone lacks its history; run 'git fetch --unshallow'" };
  const unfinished = unfinishedBefore(board, task);
  const pending = change.underlying.filter(({ fate }) => fate === 'pending').map((each) => each.task);
  const isMember = ({ uid }: Task): boolean => members.some((member) => member.task.uid === uid);
  const awaited = [...unfinished, ...(change.entangled ? [] : pending)];
  if (awaited.length > 0 && awaited.every(isMember)) return 'next-batch';

  const obstacle = obstacleTo(change, submission, target);
  const merged = obstacle || awaited.length > 0 ? undefined : await mergeChange(git, change, onto);
  const isNews = merged !== undefined && merged.conflicts.length === 0 && merged.tree !== onto.tree;
  // A person, a host or a lander that died may have merged it. If part of it was undone since, it looks new again.
  const found =
    isNews && submission.tip === target.commit
      ? undefined
      : await findOnTarget(git, target, change, submission, isNews);
  if (unfinished.length > 0 || (awaited.length > 0 && !found))
    return {
      heldBack: 'prerequisite',
      detail: `it waits for ${listOf([...new Set(awaited.map(({ name }) => `'${name}'`))])}`,
    };
  if (found && (await wasUndone(git, target, submission, found)))
    return {
      cause: 'rejected',
      conflict: `${target.name} had this change at ${shortId(found)}, and it has been undone since; submit it again only if a person wants that`,
    };
  if (found) {
    const gate = gateOf(board, [task], policy, null);
    return unapproved(board, submission, gate) ?? { member: { task, tip: onto, commit: found, before: null, gate } };
  }
  if (submission.pushed)
    return {
      heldBack: 'pull-request',
      detail: pullRequestText(task, target, merged?.conflicts ?? []),
    };

  const touched = isNews
    ? await touchedBy(git, policy, onto.tree, merged.tree)
    : await touchedBy(git, policy, (await baseOf(git, change, target)) ?? target.commit, change.commit);
  const gate = gateOf(board, [task], policy, touched);
  const lacking = unapproved(board, submission, gate);
  if (lacking) return lacking;
  if (obstacle) return { conflict: obstacle };
  if (isNews) {
    const tip = { commit: await commitOf(stacking, task, change, onto, merged.tree), tree: merged.tree };
    const member = { task, tip, commit: tip.commit, before: onto, gate };
    return touched.policyFile ? withNewPolicy(stacking, member) : { member };
  }
  // It collides with an earlier member, or repeats one, and that member may yet fail.
  if (onto.commit !== target.commit) return 'next-batch';
  const paths = merged?.conflicts ?? [];
  return {
    conflict: `it conflicts with ${target.name} in ${listOf(paths)}; on its branch, ${target.home ? 'fetch and ' : ''}run: ${rebaseLine(change, target.name)}`,
    paths,
  };
}

function pullRequestText({ name, submission }: Task, target: Target, conflicts: string[]): string {
  const waiting = `its branch '${submission?.pushed}' has not been merged into ${target.branch}`;
  if (conflicts.length === 0) return waiting;
  return (
    `${waiting} as it was submitted, and conflicts in ${listOf(conflicts)}; 'git handoff close ${name}' frees it for a worker, ` +
    `and if it was merged with edits, claim it then on a checkout of ${target.name} and run 'git handoff done'`
  );
}

/** Two sound edits of the policy can merge into a bad one, under which nothing more could land. */
async function withNewPolicy({ git, target }: Stacking, member: Member): Promise<Outcome> {
  try {
    const newPolicy = await policyAt(git, { commit: member.commit, name: `its merge with ${target.name}` });
    return { member: { ...member, newPolicy } };
  } catch (error) {
    if (error instanceof HandoffError && error.code === 'bad-policy')
      return { conflict: error.message, paths: [POLICY_FILE] };
    throw error;
  }
}

/** Whether the target's history, as this clone has it, lacks the commit on which the change was begun. */
function isUprooted({ unrelated, commits }: Change, { base }: Submission): boolean {
  return unrelated || commits.some(({ commit }) => commit === base);
}

/** Why merging would land more, or less, than was submitted. */
function obstacleTo(change: Change, submission: Submission, { name }: Target): string | undefined {
  if (change.entangled) return `its commits are mixed with another task's; cherry-pick its own onto ${name}`;
  const dropped = change.underlying.find(({ fate }) => fate === 'dropped');
  if (dropped)
    return `it is built on a commit of '${dropped.task.name}' that did not land; run: ${rebaseLine(change, name)}`;
  if (isUprooted(change, submission))
    return `it is built on commits that ${name} no longer has; run: git rebase --onto ${name} ${shortId(submission.base)}`;
  return undefined;
}

function unapproved(board: Board, submission: Submission, gate: Gate): Outcome | undefined {
  const lacking = gate.approvals - countedApprovals(board, submission, gate).length;
  return lacking > 0
    ? { heldBack: 'review', detail: `it needs ${plural(lacking, 'more approval')}: ${gate.reasons.join('; ')}`, gate }
    : undefined;
}

async function commitOf(
  stacking: Stacking,
  task: Task,
  change: Change,
  onto: CodeCommit,
  tree: string,
): Promise<string> {
  const { git, committer, sign, method, warn } = stacking;
  const rebased = method === 'rebase' && (await rebase({ git, committer, sign }, task, change, onto, tree));
  if (rebased === undefined) warn(`the commits of '${task.name}' do not replay one by one, so they are squashed`);
  return rebased || squash({ git, committer, sign }, task, change, onto, tree);
}
