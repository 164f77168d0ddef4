// The merge queue. Each pass looks afresh at the target and the ledger, so a restart is only another pass.

import { assertTimeout } from '../actions/evidence/capture.js';
import { findTask, heldIfAny } from '../actions/find-task.js';
import { finishGoals } from '../actions/ownership/finish-goals.js';
import { assertTtl } from '../actions/task-write.js';
import { assertNotStopped } from '../checkouts/check-run.js';
import { asHandoffError, HandoffError, refused } from '../errors.js';
import { type Checker, type CheckOptions, withChecker } from '../gate/checker.js';
import type { LandReply } from '../generated/types.js';
import { committerSettings } from '../git/merge.js';
import type { WriteOptions } from '../ledger/admission.js';
import { orWarn } from '../ledger/aftermath.js';
import { type Context, callerOf, withDetachedGit } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { freshSnapshot } from '../ledger/sync/exchange.js';
import { HOUR, MINUTE } from '../limits.js';
import type { Board } from '../model/board.js';
import { holds } from '../model/holder.js';
import { stageOf, submittedTasks } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { executionBar } from '../project/execute-from.js';
import { policyAt } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import { fetchTarget } from '../project/target.js';
import { digestOf } from '../signing/canonical.js';
import { type Batch, planBatch } from './batch.js';
import { examinePullRequests } from './examine.js';
import { requireSubmission } from './find-submission.js';
import { Lander } from './lander.js';
import type { Following } from './pull-requests/tend.js';
import { Results } from './results.js';
import { submit } from './submit.js';
import { type Halt, type Setback, tryBatch } from './try-batch.js';
import { withdrawPullRequests } from './withdraw.js';

export interface LandRequest extends Pick<WriteOptions, 'allowSecret'> {
  /** Without any: the task that the caller holds, or else the whole queue. One that the caller holds is submitted first. */
  tasks?: string[];
  /** Overrides the policy's. */
  method?: Policy['method'];
  /** For each command. */
  timeoutMs?: number;
  /** How long its claims outlive a machine that vanishes. */
  ttlMs?: number;
}

export interface LandStreams {
  onProgress?: (line: string) => void;
  /** Called, in place of a warning, if another landing or check in this clone must end first. */
  onWait?: () => void;
  /** Stops the checks, and puts the tasks back in the queue. */
  signal?: AbortSignal;
  /** From a run, which watches the pull requests between its landings. */
  following?: Following;
}

type Streams = CheckOptions & Pick<LandStreams, 'following'>;

/** How often the target or a task may change under one `land` before it gives up. */
const MOST_RESTARTS = 10;
/** So many changes that the host refuses in a row show that it refuses the branch. */
const MOST_REFUSALS = 3;
const RESTARTS = ['target-moved', 'queue-changed'];

/** Throws only if no task landed or was returned. Otherwise `stopped` says what cut it short. */
export async function land(caller: Context, request: LandRequest = {}, streams: LandStreams = {}): Promise<LandReply> {
  assertTimeout(request.timeoutMs);
  assertTtl(request.ttlMs);
  const context = streams.signal ? withDetachedGit(caller) : caller;
  try {
    return await landChosen(context, request, streams);
  } finally {
    // A run does this between its landings.
    if (!streams.following && !streams.signal?.aborted) await withdrawPullRequests(context);
  }
}

async function landChosen(context: Context, request: LandRequest, streams: LandStreams): Promise<LandReply> {
  const chosen = await choose(context, request);
  const options = {
    signal: streams.signal,
    following: streams.following,
    timeoutMs: request.timeoutMs ?? HOUR,
    onProgress: streams.onProgress ?? ((): void => {}),
    onWait:
      streams.onWait ?? ((): void => context.warn("another 'land' or check is running in this clone; waiting for it")),
  };
  return withChecker(context, options, (checker) => new Landing(context, request, options, chosen, checker).run());
}

/** The identities of the tasks to land. What is submitted later waits for the next `land`. */
async function choose(context: Context, { tasks: names = [], allowSecret }: LandRequest): Promise<Set<string>> {
  const { board } = await freshSnapshot(context);
  const caller = callerOf(context);
  const own = names.length === 0 ? heldIfAny(board, caller) : undefined;
  const named = own && holds(caller, own) ? [own] : names.map((name) => findTask(board, name));
  for (const task of named) if (!holds(caller, task)) requireSubmission(task, 'land');
  const held = named.filter((task) => holds(caller, task)).map(({ name }) => name);
  for (const task of new Set(held)) await submit(context, { task, allowSecret });
  const chosen = named.length > 0 ? named : submittedTasks(board);
  if (chosen.length > 0) return new Set(chosen.map(({ uid }) => uid));
  throw refused('nothing-to-land', 'nothing is submitted', {
    data: { landed: [], returned: [], heldBack: [], rounds: 0 },
    hint: "whoever holds a task submits it with 'git handoff submit'",
  });
}

class Landing {
  private readonly lander: Lander;
  private readonly request: LandRequest;
  private readonly streams: Streams;
  private readonly results: Results;
  private halts: Halt[] = [];
  private pushesSingly = false;
  private readonly checker: Checker;

  constructor(context: Context, request: LandRequest, streams: Streams, chosen: Set<string>, checker: Checker) {
    this.lander = new Lander(context, request.ttlMs);
    this.request = request;
    this.streams = streams;
    this.checker = checker;
    this.results = new Results(chosen);
  }

  async run(): Promise<LandReply> {
    const { lander, results } = this;
    const { context } = lander;
    // A claim that could not be renewed is found out when the landing is recorded.
    const heartbeat = setInterval(() => lander.keep().catch(() => {}), Math.min(lander.ttlMs / 4, 4 * MINUTE));
    const stop = await this.drain()
      .then(
        () => undefined,
        (error: unknown) => asHandoffError(error) ?? Promise.reject(error),
      )
      .finally(() => clearInterval(heartbeat));
    results.reply.rounds = this.checker.rounds;
    if (results.left.size > 0 || stop)
      await orWarn(context, "some tasks stay claimed until the next 'git handoff land'", () =>
        lander.requeue(stop?.code ?? 'it must wait'),
      );
    // A run finishes goals itself.
    if (results.reply.landed.length > 0 && !context.isRun)
      await finishGoals(context, (await readSnapshot(context, { quiet: true })).board);
    return results.conclude(stop);
  }

  private async drain(): Promise<void> {
    await this.tendPullRequests();
    for (let restarts = 0; this.results.left.size > 0; ) {
      assertNotStopped(this.streams.signal);
      try {
        if (!(await this.pass())) break;
      } catch (error) {
        if (!(error instanceof HandoffError && RESTARTS.includes(error.code)) || ++restarts > MOST_RESTARTS)
          throw error;
        this.streams.onProgress(`${error.message}; starting again`);
        await freshSnapshot(this.lander.context);
      }
    }
    if (this.halts[0]) throw this.halts[0].error;
  }

  /** Takes out of the queue's hands each task that the host has a part in. */
  private async tendPullRequests(): Promise<void> {
    const { lander, checker, results, streams } = this;
    const { board } = await readSnapshot(lander.context, { quiet: true });
    const tasks = submittedTasks(board).filter(({ uid, submission }) => results.left.has(uid) && submission?.pushed);
    if (tasks.length === 0) return;
    const { tendForLand } = await import('./pull-requests/tend.js');
    const error = await tendForLand({ lander, checker, signal: streams.signal }, tasks, results, streams.following);
    if (error) this.halts.push({ tasks: [], error });
  }

  /** False once nothing that is left can move. */
  private async pass(): Promise<boolean> {
    const { lander, results } = this;
    const { reply, left } = results;
    const { context } = lander;
    const { board } = await readSnapshot(context, { quiet: true });
    const target = await fetchTarget(context, { work: true });
    const [policy, { user, sign }] = await Promise.all([
      policyAt(context.repository.git, target),
      committerSettings(context.repository.git),
    ]);
    const halted = this.halts.flatMap((halt) => halt.tasks);
    const tasks = submittedTasks(board).filter(({ uid }) => left.has(uid) && !halted.includes(uid));
    const elsewhere = tasks.filter((task) => !lander.mayTake(task));
    // Merging on the target's own files means that its .gitattributes choose the merge drivers.
    const { checker } = this;
    const checkout = await checker.mergingCheckoutAt(target.commit);
    const method = this.request.method ?? policy?.method ?? 'squash';
    const stacking = {
      git: checkout.git,
      committer: user,
      sign,
      board,
      target,
      policy,
      method,
      warn: context.warn,
      barTo: ({ uid }: Task) => executionBar(context, board, uid),
    };
    const batch = await planBatch(
      stacking,
      tasks.filter((task) => !elsewhere.includes(task)),
    );
    reply.target = target.branch;
    reply.heldBack = [
      ...batch.heldBack.map(({ task, why, detail }) => ({ task, why, detail })),
      ...elsewhere.map(({ name, claim }) => ({
        task: name,
        why: 'landing' as const,
        detail: `another clone is landing it, with a claim until ${claim?.expiresAt}`,
      })),
    ];
    await this.noteGates(board, batch);
    const examiner = { git: context.repository.git, board, target, policy, lander, checker };
    await examinePullRequests(examiner, batch);
    for (const { task, reason, paths, cause } of batch.conflicts) {
      await lander.sendBack(task, `Cannot land: ${reason}`, cause);
      results.returned(task, { why: cause === 'outdated' ? cause : 'conflict', detail: reason, paths });
    }
    const round = { ...examiner, ...this.streams, policy: batch.policy, results };
    if (batch.members.length > 0)
      this.note(await tryBatch(round, batch.members.slice(0, this.pushesSingly ? 1 : undefined)));
    return batch.members.length + batch.conflicts.length > 0;
  }

  private note(setback: Setback): void {
    if (setback === 'push-singly') this.pushesSingly = true;
    else if (setback) this.halts.push(setback);
    // What the host refused is pushed once more, now that a refusal can only be about the change.
    if (this.results.hasMovedTarget) this.halts = this.halts.filter(({ isUnexplained }) => !isUnexplained);
    const unexplained = this.halts.filter(({ isUnexplained }) => isUnexplained);
    if (unexplained.length >= MOST_REFUSALS) throw unexplained[0]?.error;
  }

  private async noteGates(board: Board, { heldBack }: Batch): Promise<void> {
    for (const { uid, gate } of heldBack) {
      const task = board.requireTask(uid);
      const isNews = stageOf(task) !== 'review' || digestOf(gate ?? null) !== digestOf(task.submission?.gate ?? null);
      if (gate && isNews) await this.lander.noteGate(task, gate);
    }
  }
}
