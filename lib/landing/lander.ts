// What a lander writes to the ledger. It acts as the merge queue, and its claims make it the only lander of each task.

import { lifecycle } from '../actions/task-write.js';
import type { Check } from '../checkouts/check-run.js';
import { refused } from '../errors.js';
import { Unanswered } from '../forges/unanswered.js';
import type { Author, CommandRun, Gate, HoldReason, ReturnedAnnotation } from '../generated/types.js';
import { diffTrees } from '../git/history.js';
import type { RefUpdate } from '../git/refs.js';
import type { Proposal, Step } from '../ledger/compose.js';
import { type Context, callerOf, ensureCloneId, worktreeId } from '../ledger/context.js';
import { storeReport } from '../ledger/reports/reports.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { type DecisionInput, transact, type Write } from '../ledger/transaction.js';
import { LIMITS, MINUTE } from '../limits.js';
import { annotate } from '../model/annotation.js';
import type { Board } from '../model/board.js';
import { conflictsOf, isRequirement } from '../model/edit-conflicts.js';
import { unfinishedBefore } from '../model/graph.js';
import { holds } from '../model/holder.js';
import { evidenceFor } from '../model/rules/evidence.js';
import { unlandedBelow } from '../model/stack.js';
import { isApproved, liveSubmission, MERGE_QUEUE, submittedTasks } from '../model/stage.js';
import { type Claim, hasExpired, type Submission, type Task } from '../model/state.js';
import { unseenWords } from '../model/steering.js';
import { resultsIn, wholeResult } from '../project/landed-message.js';
import { shortId } from '../views/text.js';
import { toPathChange } from '../workspace/fingerprint.js';
import type { Member } from './batch.js';
import {
  holdStatement,
  keepStatement,
  noteStatement,
  requeueStatement,
  returnStatement,
  takeStatement,
} from './statements.js';

/** How long another machine waits for a lander that has vanished. A live one renews its claims. */
const LANDING_CLAIM_MS = 15 * MINUTE;

/** Thrown by a decision that finds nothing to write, since a command cannot be empty. */
const NOTHING = Symbol('nothing to write');

export interface Finishing {
  members: Member[];
  target: string;
  /** The passes on the last member's tip that vouch for a member. */
  passesOf(member: Member): Check[];
  /** Moves in the same step as the ledger. */
  alongside?: RefUpdate;
}

export class Lander {
  readonly context: Context;
  readonly ttlMs: number;
  readonly caller: Author;
  private readonly stored = new Map<Check, CommandRun>();

  /** One clone has one lander, in whichever worktree it starts, so a later `land` can finish what a killed one began. */
  constructor(context: Context, ttlMs: number = LANDING_CLAIM_MS) {
    this.ttlMs = ttlMs;
    const { repository } = context;
    ensureCloneId(repository);
    const session = `land:${worktreeId({ ...repository, gitDir: repository.commonDir })}`;
    this.context = { ...context, agent: MERGE_QUEUE, session };
    this.caller = callerOf(this.context);
  }

  mayTake(task: Task): boolean {
    return !task.claim || holds(this.caller, task) || hasExpired(task.claim, this.context.now().toISOString());
  }

  /** Claims all of these, or none if any has changed since it was read. */
  async take(tasks: Task[]): Promise<void> {
    if (tasks.every((task) => this.hasTimeFor(task))) return;
    await this.write(({ board, time }) =>
      tasks.map((task) => {
        const now = this.unchanged(board, task);
        return (holds(this.caller, now) ? keepStatement : takeStatement)(now, time, this.ttlMs);
      }),
    );
  }

  /** Renews every claim. It throws unless each of `needed` may still land. */
  keep(needed: Member[] = []): Promise<void> {
    return this.write(({ board, time }) => {
      for (const member of needed) this.assertMayLand(board, member);
      return this.holdings(board).map((task) => keepStatement(task, time, this.ttlMs));
    });
  }

  /**
   * Puts back whatever this lander still holds, with its approvals and its place. It keeps a pull request while a comment may
   * still reach the host, as another machine would not see that comment and would post it again.
   */
  async requeue(reason: string): Promise<void> {
    const isAwaitingHost = new Unanswered(this.context.repository).mayAnyArrive(Date.now());
    const free = (board: Board): Task[] => this.holdings(board).filter((task) => !(isAwaitingHost && task.pullRequest));
    if (free((await readSnapshot(this.context, { quiet: true })).board).length === 0) return;
    await this.write(({ board }) => free(board).map((task) => requeueStatement(board, task, reason)));
  }

  async sendBack(task: Task, reason: string, why: ReturnedAnnotation['why'], failed?: Check): Promise<void> {
    const run = failed && (await this.store(failed));
    await this.write(({ board, time }) => {
      const now = this.unchanged(board, task);
      const needsClaim = now.claim && !holds(this.caller, now);
      return [
        ...(needsClaim ? [takeStatement(now, time, this.ttlMs)] : []),
        ...(run ? [captureStep(task, run)] : []),
        (earlier, next) =>
          returnStatement(next, next.requireTask(task.uid), reason, {
            why,
            evidence: (run && earlier.at(-1)) ?? null,
          }),
      ];
    });
  }

  /** `failed` is the run behind the first reason, if that has one. It is stored as the evidence. */
  async hold(task: Task, gate: Gate, reasons: HoldReason[], failed?: Check): Promise<void> {
    const run = failed && (await this.store(failed));
    await this.write(({ board, time }) => {
      const now = this.unchanged(board, task);
      return [
        ...(holds(this.caller, now) ? [] : [takeStatement(now, time, this.ttlMs)]),
        ...(run ? [captureStep(task, run)] : []),
        (earlier, next) => {
          const evidence = (run && earlier.at(-1)) ?? null;
          const shown = reasons.map((reason, index) => (index === 0 ? { ...reason, evidence } : reason));
          return holdStatement(next, next.requireTask(task.uid), gate, shown);
        },
      ];
    });
  }

  /** Records what the policy asks of a submission now, so that `status` and `review` tell the same story as `land`. */
  noteGate(task: Task, gate: Gate): Promise<void> {
    const { id: submission } = task.submission as Submission;
    return this.write(() => [
      noteStatement(task, `Needs approval: ${gate.reasons.join('; ')}`, { gate: { submission, gate } }),
    ]);
  }

  async noteFlaky(task: Task, { failed, passed }: { failed: Check; passed: Check }): Promise<void> {
    const failure = await this.store(failed);
    const pass = await this.store(passed);
    const steps: Step[] = [
      captureStep(task, failure),
      (earlier, board) => ({
        ...captureStep(task, pass)(earlier, board),
        ...annotate({ flaky: { failure: earlier[0] as string } }),
      }),
    ];
    await this.write(({ board }) => this.held(board, task) && steps, { ownership: false });
  }

  /** Records each member's evidence and its `done`, in one commit. One run of a command serves every task that needs it. */
  async finish({ members, target, passesOf, alongside }: Finishing): Promise<void> {
    const tested = (members.at(-1) as Member).tip;
    const fingerprint = { head: tested.commit, branch: target, content: tested.tree, dirty: false };
    const diffs = await diffTrees(
      this.context.repository.git,
      members.map(({ before, tip }) => [(before ?? tip).tree, tip.tree]),
    );
    const steps: Step[] = [];
    for (const [index, member] of members.entries()) {
      const { task, commit, before } = member;
      const { id: submission } = task.submission as Submission;
      const paths = (diffs[index] ?? []).map(toPathChange);
      const changes = {
        paths: paths.slice(0, LIMITS.changedPaths),
        omitted: Math.max(0, paths.length - LIMITS.changedPaths),
      };
      for (const pass of passesOf(member)) steps.push(captureStep(task, await this.store(pass)));
      steps.push((_, board): Proposal => {
        const now = board.requireTask(task.uid);
        return {
          type: 'done',
          subject: task.uid,
          preconditions: {
            claim: (now.claim as Claim).id,
            revision: task.revision.id,
            evidence: evidenceFor(now, tested.tree),
          },
          body: {
            ...lifecycle(task, { reason: `Landed on ${target} as ${shortId(commit)}` }),
            result: wholeResult(resultsIn(board.effectiveHistory(task.uid))),
            fingerprint,
            changes,
          },
          ...annotate({
            landing: { submission, target, commit, before: before?.commit ?? null, tested: tested.commit },
          }),
        };
      });
    }
    const decide = ({ board }: DecisionInput): Step[] => {
      for (const member of members) this.assertMayLand(board, member);
      return steps;
    };
    await this.write(decide, { alongside });
  }

  async store(check: Check): Promise<CommandRun> {
    const { output, ...outcome } = check;
    const run = this.stored.get(check) ?? {
      ...outcome,
      report: await storeReport(this.context, await readSnapshot(this.context, { quiet: true }), output, {}),
    };
    this.stored.set(check, run);
    return run;
  }

  async write(
    decide: (input: DecisionInput) => Step[],
    options: Pick<Write<undefined>, 'ownership' | 'alongside'> = {},
  ): Promise<void> {
    const decideOrStop = (input: DecisionInput): Step[] => {
      const steps = decide(input);
      if (steps.length === 0) throw NOTHING;
      return steps;
    };
    await transact(this.context, {
      verb: 'land',
      request: {},
      ownership: true,
      ...options,
      decide: decideOrStop,
    }).catch((error: unknown) => {
      if (error !== NOTHING) throw error;
    });
  }

  private holdings(board: Board): Task[] {
    return submittedTasks(board).filter((task) => holds(this.caller, task));
  }

  private hasTimeFor(task: Task): boolean {
    const halfway = new Date(this.context.now().getTime() + this.ttlMs / 2).toISOString();
    return holds(this.caller, task) && !hasExpired(task.claim as Claim, halfway);
  }

  /** The task as it is now, if its submission and its definition are still those that the batch was made from. */
  private unchanged(board: Board, task: Task): Task {
    const now = board.requireTask(task.uid);
    if (liveSubmission(now, task.submission?.id) && now.revision.id === task.revision.id && this.mayTake(now))
      return now;
    throw queueChanged(task);
  }

  private held(board: Board, task: Task): Task {
    const now = this.unchanged(board, task);
    if (holds(this.caller, now)) return now;
    throw queueChanged(task);
  }

  /** During the checks, an approver's key can be revoked, a prerequisite reopened, a requirement set aside, or a note added. */
  private assertMayLand(board: Board, { task, gate }: Member): void {
    const now = this.held(board, task);
    const isHeldUp =
      [...unfinishedBefore(board, now), ...unlandedBelow(board, now)].length > 0 ||
      conflictsOf(board, now).some(isRequirement);
    if (unseenWords(board, now).length > 0) throw queueChanged(task);
    if (isHeldUp || !isApproved(board, now.submission as Submission, gate)) throw queueChanged(task);
  }
}

function queueChanged({ name }: Task): Error {
  return refused('queue-changed', `'${name}' was changed or taken while it was being landed`, {
    hint: "run 'git handoff land' again",
  });
}

function captureStep({ uid }: Task, body: CommandRun): (earlier: string[], board: Board) => Proposal {
  return (_, board) => ({
    type: 'capture',
    subject: uid,
    preconditions: { claim: board.requireTask(uid).claim?.id },
    body,
  });
}
