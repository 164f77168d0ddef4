// Works through the queue with agents, and lands what passes.

import { checkReadiness } from '../agents/runners/readiness.js';
import { asHandoffError } from '../errors.js';
import type { RunReply } from '../generated/types.js';
import { orWarn } from '../ledger/aftermath.js';
import { type Context, ensureCloneId, privatePath, requireKey, withDetachedGit } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { freshSnapshot } from '../ledger/sync/exchange.js';
import { homeOf } from '../ledger/sync/home.js';
import { assertTrusted } from '../ledger/transaction.js';
import { policyAt } from '../project/policy.js';
import { fetchTarget, type Target } from '../project/target.js';
import { sync } from '../sharing/sync.js';
import type { RunEvent, RunState } from '../views/run-text.js';
import { plural } from '../views/text.js';
import { DISPATCHER, letGo } from './carry-out.js';
import { ClaimRenewer } from './claim-renewer.js';
import { rehearse } from './dry-run.js';
import { heldTasksOf } from './held-task.js';
import type { Run } from './job.js';
import { Loop } from './loop.js';
import { Obstacles } from './obstacles.js';
import { membersOf, warnOfGaps, warnOfRedTarget } from './preflight.js';
import { Roster } from './roster.js';
import { lockRun } from './run-lock.js';
import { Scope } from './scope.js';
import { type RunRequest, settingsOf } from './settings.js';
import { waitsOf } from './waiting.js';
import { Workplace } from './workplace.js';

export interface RunStreams {
  /** Stops the agents, saves their work and hands their tasks back. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  /** Called once, with a function that says what is going on at any later time. */
  onStart?: (state: () => RunState) => void;
}

export async function run(caller: Context, request: RunRequest, streams: RunStreams = {}): Promise<RunReply> {
  const settings = settingsOf(request);
  const { repository } = caller;
  const roster = new Roster(membersOf(caller, settings));
  for (const { runner } of new Map(roster.members.map((member) => [member.name, member])).values()) {
    const { obstacle } = checkReadiness(runner, repository.root ?? repository.commonDir, repository.git.env);
    if (obstacle && !settings.dryRun) throw obstacle;
    if (obstacle) caller.warn(obstacle.message);
  }
  const { board } = await freshSnapshot(caller);
  const scope = new Scope(board, settings);
  const target = await fetchTarget(caller);
  const policy = await policyAt(repository.git, target);
  assertTrusted(caller, board, requireKey(caller));
  warnOfGaps(caller, board, scope, settings, policy);
  const context = { ...withDetachedGit(caller), agent: DISPATCHER, session: null, sharesLater: true };
  const logs = privatePath(repository, 'run', 'logs');
  if (settings.dryRun) {
    const plan = await rehearse({ context, settings, roster, logs }, board, scope, policy);
    const nothing = { landed: [], needsHuman: [], waiting: [], kept: [], stopped: null };
    return { target: target.branch, ...nothing, agents: roster.report(), logs, plan };
  }

  ensureCloneId(repository, board);
  const lock = await lockRun(repository);
  const stop = new AbortController();
  const state: Run = {
    ...{ context, settings, roster, logs, env: lock.env, obstacles: new Obstacles(), targetFailures: new Map() },
    renewer: new ClaimRenewer(context, settings.ttlMs),
    signal: AbortSignal.any([stop.signal, ...(streams.signal ? [streams.signal] : [])]),
    tell: (task, text) => streams.onEvent?.({ time: context.now().toISOString(), task, text }),
  };
  try {
    if (lock.ended > 0) state.tell(null, `ended ${plural(lock.ended, 'program')} that an earlier run left behind`);
    await Workplace.sweep(context);
    const loop = new Loop(state, scope);
    streams.onStart?.(() => loop.state());
    const [first] = scope.unfinished(board);
    const failure = await (first ? warnOfRedTarget(state, target, policy) : Promise.resolve())
      .then(() => loop.turnUntilIdle())
      .catch((error: unknown) => ({ error }));
    const wasInterrupted = state.signal.aborted;
    stop.abort();
    await windDown(state, loop);
    const reply = await replyOf(state, loop, scope, target);
    if (wasInterrupted) return { ...reply, stopped: { code: 'interrupted', message: 'it was interrupted' } };
    if (!failure) return reply;
    Object.assign(asHandoffError(failure.error)?.data ?? {}, { landed: reply.landed, needsHuman: reply.needsHuman });
    throw failure.error;
  } finally {
    lock.release();
  }
}

/** A claim that cannot be handed back expires, or the next run in this clone goes on with it. */
async function windDown(state: Run, loop: Loop): Promise<void> {
  const { context, renewer } = state;
  await loop.settled();
  const { board } = await readSnapshot(context, { quiet: true });
  for (const heldTask of heldTasksOf(board, Workplace.all(context))) {
    const { name } = heldTask.task;
    await orWarn(context, `'${name}' stays claimed, with its work in '${heldTask.place.path}'`, async () => {
      await letGo(state, heldTask, 'the run was stopped');
      state.tell(name, 'handed back');
    });
  }
  await orWarn(context, 'the record of this run is not all shared yet', async () => {
    await renewer.dropReplaced();
    if (homeOf(context.repository) && loop.jobs.endedAt > 0) await sync(context);
  });
}

async function replyOf(state: Run, loop: Loop, scope: Scope, target: Target): Promise<RunReply> {
  const { context, roster, logs } = state;
  const snapshot = await readSnapshot(context, { quiet: true });
  const { board } = snapshot;
  loop.narrate(snapshot);
  const waiting = waitsOf(state, board, scope);
  const worked = new Set(board.tasks(loop.jobs.claimed).map(({ name }) => name));
  const needsHuman = waiting
    .filter(
      ({ task, why }) => ['question', 'review', 'obstacle'].includes(why) || (why === 'blocked' && worked.has(task)),
    )
    .map(({ task }) => task);
  const kept = Workplace.all(context)
    .filter(({ mark }) => mark.state === 'filled')
    .map(({ mark, path }) => ({ task: board.task(mark.task)?.name ?? mark.task, path }));
  const stopped = waiting.some(({ why }) => why === 'not-started') ? loop.limit : null;
  return {
    target: target.branch,
    landed: loop.landed,
    needsHuman,
    waiting,
    agents: roster.report(),
    kept,
    logs,
    stopped,
    plan: null,
  };
}
