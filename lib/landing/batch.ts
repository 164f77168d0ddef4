// Stacks the approved submissions on the target, in order. It gathers the facts, has `decideStacking` decide, and makes the
// commits. It moves no ref.

import { HandoffError } from '../errors.js';
import { gateOf, type Touched, touchedBy } from '../gate/gate.js';
import type { Gate, HeldBack, ReturnCause } from '../generated/types.js';
import { readObjects } from '../git/objects.js';
import type { CodeCommit } from '../git/revisions.js';
import { isShallow } from '../git/transport.js';
import type { Board } from '../model/board.js';
import { conflictsOf, isRequirement } from '../model/edit-conflicts.js';
import { prerequisitesOf, unfinishedBefore } from '../model/graph.js';
import { changedBelow, unlandedBelow } from '../model/stack.js';
import { countedApprovals, landingOf } from '../model/stage.js';
import type { Entry, Submission, Task } from '../model/state.js';
import { unseenWords } from '../model/steering.js';
import { baseOf, type Change, mergeChange, readChange, rebaseLine } from '../project/change.js';
import { findDropped } from '../project/dropped-landings.js';
import { policyAt } from '../project/policy.js';
import { POLICY_FILE, type Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { SubmissionPolicies } from '../project/unattended-policy.js';
import { type Committing, rebase, squash } from './commits.js';
import { findOnTarget, wasUndone } from './on-target.js';
import {
  addsToBatch,
  type CostlyFacts,
  type Decision,
  decideStacking,
  type Facts,
  type HistoryFacts,
} from './stacking.js';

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
  /** The policy that judges the members. It is the target's, unless that requires nothing of work made under `run`. */
  policy: Policy | null;
  conflicts: { task: Task; reason: string; paths: string[]; cause: ReturnCause }[];
  /** `gate` is set where approvals are lacking. */
  heldBack: (HeldBack & { uid: string; gate?: Gate })[];
}

export interface Stacking extends Committing {
  board: Board;
  /** Fetched after the board was read, so it is no older than any landing there. */
  target: Target;
  policy: Policy | null;
  method: Policy['method'];
  warn(message: string): void;
  /** Why this machine may not execute a task's code, if it may not. */
  barTo(task: Task): string | undefined;
}

/** One submission at its turn, with all that has been learnt of it. */
interface Candidate {
  task: Task;
  submission: Submission;
  change: Change;
  facts: Facts;
  touched: Touched | null;
}

/** A task that is in none of the lists depends on how this batch fares, and belongs in the next. */
export async function planBatch(stacking: Stacking, tasks: Task[]): Promise<Batch> {
  const stack = new Stack(stacking, await droppedTasks(stacking, tasks));
  const changes = await readChanges(stacking, tasks);
  for (const [index, task] of tasks.entries()) {
    await stack.offer(task, changes[index]);
    // Whatever follows a new policy must be judged by it.
    if (stack.batch.members.at(-1)?.newPolicy !== undefined) break;
  }
  return stack.batch;
}

/** The landed tasks that a force-push has dropped. They are looked for only if one of `tasks` could need them. */
async function droppedTasks({ git, board, target }: Stacking, tasks: Task[]): Promise<Task[]> {
  const buildsOnLanded = tasks.some((task) => board.tasks(prerequisitesOf(board, task)).some(landingOf));
  return buildsOnLanded ? findDropped(git, board, target, { isFetched: true }) : [];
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

class Stack {
  readonly batch: Batch;
  private readonly stacking: Stacking;
  private readonly policies: SubmissionPolicies;
  private readonly dropped: Task[];

  constructor(stacking: Stacking, dropped: Task[]) {
    const { git, board, target, policy } = stacking;
    this.stacking = stacking;
    this.dropped = dropped;
    this.policies = new SubmissionPolicies(git, board, target, policy);
    this.batch = { members: [], policy, conflicts: [], heldBack: [] };
  }

  async offer(task: Task, change: Change | undefined): Promise<void> {
    const facts = this.knownFacts(task, change);
    // Without the change, the decision neither asks for a fact nor stacks it.
    const candidate: Candidate = {
      task,
      submission: task.submission as Submission,
      change: change as Change,
      facts,
      touched: null,
    };
    let decision = decideStacking(facts);
    while (decision.kind === 'learn') {
      Object.assign(facts, await this.learn(decision.fact, candidate));
      decision = decideStacking(facts);
    }
    await this.carryOut(decision, candidate);
  }

  private knownFacts(task: Task, change: Change | undefined): Facts {
    const { board, target, barTo } = this.stacking;
    const { members } = this.batch;
    const submission = task.submission as Submission;
    return {
      task: task.name,
      submission,
      target: { ...target, isShared: target.home !== null },
      onto: members.at(-1)?.tip ?? target,
      members: members.map((member) => member.task.name),
      bar: barTo(task),
      hasEditConflict: conflictsOf(board, task).some(isRequirement),
      unfinished: [
        ...new Set([...unfinishedBefore(board, task), ...unlandedBelow(board, task)].map(({ name }) => name)),
      ],
      changedBelow: changedBelow(board, task).map(({ name }) => name),
      hasUnseenWord: unseenWords(board, task).length > 0,
      lost: this.dropped.filter(({ uid }) => prerequisitesOf(board, task).includes(uid)).map(({ name }) => name),
      history: change && historyFacts(change, submission, target),
    };
  }

  private async learn(fact: keyof CostlyFacts, candidate: Candidate): Promise<Partial<CostlyFacts>> {
    const { git, target } = this.stacking;
    const { task, submission, change, facts } = candidate;
    switch (fact) {
      case 'isShallow':
        return { isShallow: await isShallow(git) };
      case 'merged':
        return { merged: await mergeChange(git, change, facts.onto) };
      case 'found':
        return { found: (await findOnTarget(git, target, change, submission, addsToBatch(facts))) ?? null };
      case 'wasUndone':
        return { wasUndone: await wasUndone(git, target, submission, facts.found as string) };
      case 'approval':
        return { approval: await this.approvalOf(candidate) };
      case 'sharesPolicy':
        return { sharesPolicy: facts.members.length === 0 || (await this.policies.of(task)) === this.batch.policy };
    }
  }

  private async approvalOf(candidate: Candidate): Promise<CostlyFacts['approval']> {
    const { git, board, target } = this.stacking;
    const { task, submission, change, facts } = candidate;
    const policy = await this.policies.of(task);
    if (facts.merged && addsToBatch(facts) && !facts.found)
      candidate.touched = await touchedBy(git, policy, facts.onto.tree, facts.merged.tree);
    else if (!facts.found)
      candidate.touched = await touchedBy(
        git,
        policy,
        (await baseOf(git, change, target)) ?? target.commit,
        change.commit,
      );
    const gate = gateOf(board, [task], policy, candidate.touched);
    return { gate, lacking: gate.approvals - countedApprovals(board, submission, gate).length };
  }

  private async carryOut(decision: Decision, candidate: Candidate): Promise<void> {
    const { task, facts } = candidate;
    if (decision.kind === 'hold-back') {
      const { why, detail, gate } = decision;
      this.batch.heldBack.push({ uid: task.uid, task: task.name, why, detail, gate });
    } else if (decision.kind === 'send-back') {
      const { reason, paths, cause } = decision;
      this.batch.conflicts.push({ task, reason, paths, cause });
    } else if (decision.kind === 'finish') {
      await this.admit({ task, tip: facts.onto, commit: decision.commit, before: null, gate: decision.gate });
    } else if (decision.kind === 'stack') {
      const commit = await commitOf(this.stacking, candidate, decision.tree);
      const member = { task, tip: { commit, tree: decision.tree }, commit, before: facts.onto, gate: decision.gate };
      await (candidate.touched?.policyFile ? this.admitWithNewPolicy(member) : this.admit(member));
    }
  }

  private async admit(member: Member): Promise<void> {
    this.batch.members.push(member);
    this.batch.policy = await this.policies.of(member.task);
  }

  /** Two sound edits of the policy can merge into a bad one, under which nothing more could land. */
  private async admitWithNewPolicy(member: Member): Promise<void> {
    const { git, target } = this.stacking;
    try {
      const newPolicy = await policyAt(git, { commit: member.commit, name: `its merge with ${target.name}` });
      await this.admit({ ...member, newPolicy });
    } catch (error) {
      if (!(error instanceof HandoffError && error.code === 'bad-policy')) throw error;
      this.batch.conflicts.push({ task: member.task, reason: error.message, paths: [POLICY_FILE], cause: 'conflict' });
    }
  }
}

function historyFacts(change: Change, { base }: Submission, target: Target): HistoryFacts {
  const { unrelated, commits, entangled, underlying } = change;
  return {
    isUprooted: unrelated || commits.some(({ commit }) => commit === base),
    isEntangled: entangled,
    pending: underlying.filter(({ fate }) => fate === 'pending').map(({ task }) => task.name),
    dropped: underlying.find(({ fate }) => fate === 'dropped')?.task.name,
    rebaseLine: rebaseLine(change, target.name),
  };
}

async function commitOf(stacking: Stacking, { task, change, facts }: Candidate, tree: string): Promise<string> {
  const rebased = stacking.method === 'rebase' && (await rebase(stacking, task, change, facts.onto, tree));
  if (rebased === undefined)
    stacking.warn(`the commits of '${task.name}' do not replay one by one, so they are squashed`);
  return rebased || squash(stacking, task, change, facts.onto, tree);
}
