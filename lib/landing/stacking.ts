// Decides what becomes of one submission when a batch is stacked. Pure.
//
// Some facts cost git processes, and most submissions are settled without them. So the decision names the next fact that
// it needs, and is asked again once the caller has learnt that.
import type { Gate, HeldBack, ReturnCause } from '../generated/types.js';
import type { Merge } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Submission } from '../model/state.js';
import { listOf, plural, shortId } from '../views/text.js';

export interface KnownFacts {
  task: string;
  submission: Pick<Submission, 'commit' | 'base' | 'tip' | 'target' | 'pushed'>;
  target: { name: string; branch: string; commit: string; isShared: boolean };
  /** The target with the batch so far. */
  onto: CodeCommit;
  /** The names of the tasks in the batch so far. */
  members: string[];
  /** Why this machine may not execute the task's code, if it may not. */
  bar: string | undefined;
  hasEditConflict: boolean;
  /** The names of its prerequisites that are not done. */
  unfinished: string[];
  /** The names of its prerequisites whose change a force-push has taken off the target. */
  lost: string[];
  /** The names of the tasks that it was stacked on, and whose work has been taken back since. */
  changedBelow?: string[];
  /** A person has added a note or made an edit that its worker was never given. */
  hasUnseenWord?: boolean;
  /** Undefined if this clone lacks the commit. */
  history: HistoryFacts | undefined;
}

export interface HistoryFacts {
  /** The target's history, as this clone has it, lacks the commit on which the change was begun. */
  isUprooted: boolean;
  /** Its commits lie on both sides of another task's. */
  isEntangled: boolean;
  /** The names of the submitted tasks whose commits lie underneath. */
  pending: string[];
  /** The name of a task whose commit lies underneath, and did not land. */
  dropped: string | undefined;
  /** The command that leaves only the task's own commits on its branch. */
  rebaseLine: string;
}

export interface CostlyFacts {
  isShallow: boolean;
  /** The change merged with `onto`. */
  merged: Merge;
  /** The commit by which the target came to hold the change, or null. */
  found: string | null;
  wasUndone: boolean;
  /** What the change needs, and how many approvals it lacks of that. */
  approval: { gate: Gate; lacking: number };
  /** The policy that judges it also judges the batch so far. */
  sharesPolicy: boolean;
}

export type Facts = KnownFacts & Partial<CostlyFacts>;

export type Decision =
  | { kind: 'learn'; fact: keyof CostlyFacts }
  | { kind: 'stack'; tree: string; gate: Gate }
  /** The target has the change already, so the task only needs finishing. */
  | { kind: 'finish'; commit: string; gate: Gate }
  /** What becomes of it depends on how this batch fares. */
  | { kind: 'next-batch' }
  | { kind: 'hold-back'; why: HeldBack['why']; detail: string; gate?: Gate }
  /** A change that was undone counts as `rejected`, since merging the target would not mend it. */
  | { kind: 'send-back'; cause: ReturnCause; reason: string; paths: string[] };

const NEXT_BATCH: Decision = { kind: 'next-batch' };

export function decideStacking(facts: Facts): Decision {
  const { history, submission } = facts;
  if (facts.changedBelow?.length) {
    const reason = `it is built on work of ${quoted(facts.changedBelow)} that has been taken back. It must be made to fit that task's next version, or to do without it if the task is abandoned`;
    return { kind: 'send-back', cause: 'outdated', reason, paths: [] };
  }
  if (facts.hasUnseenWord) {
    const reason = "a person's note or edit came after the work was done, and the work must follow it";
    return { kind: 'send-back', cause: 'outdated', reason, paths: [] };
  }
  const refusal = refusalOf(facts);
  if (refusal) return refusal;
  if (!history) {
    const detail = `commit ${shortId(submission.commit)} has not reached this clone; run 'git handoff sync' where it was submitted`;
    return holdBack('missing-commit', detail);
  }
  return whileShallow(facts, history) ?? afterOthers(facts, history) ?? asNewWork(facts, history);
}

/** Whether merging the change gives a new tree, with no conflict. */
export function addsToBatch({ merged, onto }: Pick<Facts, 'merged' | 'onto'>): boolean {
  return merged !== undefined && merged.conflicts.length === 0 && merged.tree !== onto.tree;
}

function refusalOf({ bar, submission, target, hasEditConflict, lost }: Facts): Decision | undefined {
  if (bar) return holdBack('execute-from', bar);
  if (submission.target !== target.branch)
    return holdBack('other-target', `it was submitted for ${submission.target}, not ${target.branch}`);
  if (lost.length > 0) return holdBack('prerequisite', `it needs ${quoted(lost)}, which ${target.name} no longer has`);
  const conflict = "two edits of its requirements conflict; 'git handoff status' says how to settle that";
  return hasEditConflict ? holdBack('edit-conflict', conflict) : undefined;
}

/** A history that is only cut short is no fault of the change. */
function whileShallow({ isShallow }: Facts, { isUprooted }: HistoryFacts): Decision | undefined {
  if (!isUprooted || isShallow === false) return undefined;
  if (isShallow === undefined) return learn('isShallow');
  return holdBack('missing-commit', "this shallow clone lacks its history; run 'git fetch --unshallow'");
}

/** Settles a change that waits for other tasks, or that a person, a host or a lander that died has merged. */
function afterOthers(facts: Facts, history: HistoryFacts): Decision | undefined {
  const { unfinished, members, submission, target, merged, found } = facts;
  const awaited = [...new Set([...unfinished, ...(history.isEntangled ? [] : history.pending)])];
  const waiting = holdBack('prerequisite', `it waits for ${quoted(awaited)}`);
  if (awaited.length > 0 && awaited.every((name) => members.includes(name))) return NEXT_BATCH;
  if (unfinished.length > 0) return waiting;
  if (awaited.length === 0 && !obstacleTo(facts, history) && !merged) return learn('merged');
  // A merge that adds something does not show that the target never had the change: part of it may have been undone.
  const isKnownToBeNew = addsToBatch(facts) && submission.tip === target.commit;
  if (found === undefined && !isKnownToBeNew) return learn('found');
  if (found) return asFound(facts, found);
  return awaited.length > 0 ? waiting : undefined;
}

function asFound(facts: Facts, commit: string): Decision {
  const { wasUndone, approval, target } = facts;
  if (wasUndone === undefined) return learn('wasUndone');
  if (wasUndone) {
    const reason = `${target.name} had this change at ${shortId(commit)}, and it has been undone since; submit it again only if a person wants that`;
    return { kind: 'send-back', cause: 'rejected', reason, paths: [] };
  }
  if (!approval) return learn('approval');
  return untilApproved(approval) ?? underOtherPolicy(facts) ?? { kind: 'finish', commit, gate: approval.gate };
}

function asNewWork(facts: Facts, history: HistoryFacts): Decision {
  const { submission, merged, approval } = facts;
  if (submission.pushed) return holdBack('pull-request', pullRequestText(facts));
  if (!approval) return learn('approval');
  const unapproved = untilApproved(approval);
  if (unapproved) return unapproved;
  if (!merged || !addsToBatch(facts)) return asUnmergeable(facts, history);
  return underOtherPolicy(facts) ?? { kind: 'stack', tree: merged.tree, gate: approval.gate };
}

function asUnmergeable(facts: Facts, history: HistoryFacts): Decision {
  const { onto, target, merged } = facts;
  const obstacle = obstacleTo(facts, history);
  if (obstacle) return { kind: 'send-back', cause: 'conflict', reason: obstacle, paths: [] };
  // It collides with an earlier member, or repeats one, and that member may yet fail.
  if (onto.commit !== target.commit) return NEXT_BATCH;
  const paths = merged?.conflicts ?? [];
  const remedy = `on its branch, ${target.isShared ? 'fetch and ' : ''}run: ${history.rebaseLine}`;
  const reason = `it conflicts with ${target.name} in ${listOf(paths)}; ${remedy}`;
  return { kind: 'send-back', cause: 'conflict', reason, paths };
}

function untilApproved({ gate, lacking }: CostlyFacts['approval']): Decision | undefined {
  if (lacking <= 0) return undefined;
  const needed = `${plural(lacking, 'more approval')}${gate.person ? ' from a person' : ''}`;
  return { kind: 'hold-back', why: 'review', detail: `it needs ${needed}: ${gate.reasons.join('; ')}`, gate };
}

/** A batch is tested as a whole, so no member may be blamed for a command that is required only of another's kind of work. */
function underOtherPolicy({ sharesPolicy }: Facts): Decision | undefined {
  if (sharesPolicy === undefined) return learn('sharesPolicy');
  return sharesPolicy ? undefined : NEXT_BATCH;
}

/** Why merging would land more, or less, than was submitted. */
function obstacleTo({ target, submission }: Facts, history: HistoryFacts): string | undefined {
  const { name } = target;
  if (history.isEntangled) return `its commits are mixed with another task's; cherry-pick its own onto ${name}`;
  if (history.dropped)
    return `it is built on a commit of '${history.dropped}' that did not land; run: ${history.rebaseLine}`;
  if (history.isUprooted)
    return `it is built on commits that ${name} no longer has; run: git rebase --onto ${name} ${shortId(submission.base)}`;
  return undefined;
}

function pullRequestText({ task, submission, target, merged }: Facts): string {
  const waiting = `its branch '${submission.pushed}' has not been merged into ${target.branch}`;
  if (!merged?.conflicts.length) return waiting;
  return (
    `${waiting} as it was submitted, and conflicts in ${listOf(merged.conflicts)}; 'git handoff close ${task}' frees it for a worker, ` +
    `and if it was merged with edits, claim it then on a checkout of ${target.name} and run 'git handoff done'`
  );
}

function quoted(names: string[]): string {
  return listOf(names.map((name) => `'${name}'`));
}

function learn(fact: keyof CostlyFacts): Decision {
  return { kind: 'learn', fact };
}

function holdBack(why: HeldBack['why'], detail: string): Decision {
  return { kind: 'hold-back', why, detail };
}
