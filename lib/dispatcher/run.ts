// Works through the queue with agents, and lands what passes.

import { defaultAgents } from '../agents/runners/default-agents.js';
import { checkReadiness } from '../agents/runners/readiness.js';
import { asHandoffError } from '../errors.js';
import type { RunReply } from '../generated/types.js';
import { PUSHES } from '../git/transport.js';
import { hostForRun } from '../landing/pull-requests/readiness.js';
import { orWarn } from '../ledger/aftermath.js';
import { type Context, ensureCloneId, requireKey, withDetachedGit } from '../ledger/context.js';
import { logsFolder } from '../ledger/logs/layout.js';
import { pruneLogs } from '../ledger/logs/prune.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { freshSnapshot } from '../ledger/sync/exchange.js';
import { homeOf } from '../ledger/sync/home.js';
import { assertTrusted } from '../ledger/transaction.js';
import { latestLandings } from '../project/dropped-landings.js';
import { policyAt } from '../project/policy.js';
import { fetchTarget, type Target } from '../project/target.js';
import { savePutAside } from '../reporting/put-aside.js';
import { assertSandboxStarts } from '../sandbox/availability.js';
import { describeSandbox } from '../sandbox/describe.js';
import { isSandboxOn } from '../sandbox/settings.js';
import { sync } from '../sharing/sync.js';
import { NEEDS } from '../views/needs.js';
import type { RunEvent, RunState } from '../views/run-text.js';
import { listOf, plural } from '../views/text.js';
import { DISPATCHER, letGo } from './carry-out.js';
import { closingReport } from './closing-report.js';
import { sweepAgentStates } from './confine-agent.js';
import { costNotes } from './cost/cost-notes.js';
import { recordLeftovers } from './cost/usage-record.js';
import type { Decision } from './decide.js';
import { DroppedTasks } from './dropped-tasks.js';
import { dryRun } from './dry-run/dry-run.js';
import { heldTasksOf } from './held-task.js';
import type { Run } from './job.js';
import { Loop } from './loop.js';
import { Obstacles } from './obstacles.js';
import { assertCanLand, membersOf, warnOfGaps, warnOfRedTarget } from './preflight.js';
import { publishStatus } from './publish-status.js';
import { ClaimRenewer } from './remote/claim-renewer.js';
import { PullRequestWatcher } from './remote/pull-request-watcher.js';
import { pushLimitOf } from './remote/push-limit.js';
import { PushPace } from './remote/push-pace.js';
import { Roster } from './roster.js';
import { lockRun } from './run-lock.js';
import { Scope } from './scope.js';
import { type RunRequest, type Settings, settingsOf } from './settings.js';
import { StartLimits } from './start-limits.js';
import { waitsOf } from './waiting.js';
import { Workplace } from './workplace.js';

export interface RunStreams {
  /** Stops the agents, saves their work and hands their tasks back. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  /** Called once, with a function that says what is going on at any later time. */
  onStart?: (state: () => RunState) => void;
}

export async function run(given: Context, request: RunRequest, streams: RunStreams = {}): Promise<RunReply> {
  const caller = { ...given, isRun: true, noSandbox: request.noSandbox };
  const namesNone = !request.agents?.length && !request.reviewers?.length;
  const settings = settingsOf(namesNone ? { ...request, agents: defaultAgents(caller) } : request);
  if (settings.workers.length === 0)
    caller.warn("this run only reviews and lands; to have tasks done too, add '--agent NAME'");
  const { repository } = caller;
  const roster = new Roster(membersOf(caller, settings), settings);
  for (const { runner } of new Map(roster.members.map((member) => [member.name, member])).values()) {
    const cwd = repository.root ?? repository.commonDir;
    const { obstacle } = checkReadiness(runner, cwd, repository.git.env, { isConfined: isSandboxOn(caller) });
    if (obstacle && !settings.dryRun) throw obstacle;
    if (obstacle) caller.warn(obstacle.message);
  }
  const { board } = await freshSnapshot(caller);
  roster.spending.recall(board);
  const scope = new Scope(board, settings);
  const target = await fetchTarget(caller);
  const policy = await policyAt(repository.git, target);
  assertTrusted(caller, board, requireKey(caller));
  await assertCanLand(caller, settings, target);
  const network = policy?.network ?? [];
  if (!settings.dryRun) await assertSandboxStarts(caller, network);
  if (network.length > 0 && !isSandboxOn(caller))
    caller.warn("the sandbox is off, so the policy's 'network' limits nothing");
  const host = await hostForRun(caller, target, settings);
  await warnOfGaps(caller, board, scope, settings, target, policy);
  const context = {
    ...withDetachedGit(caller, { isUnattended: true }),
    agent: DISPATCHER,
    session: null,
    sharesLater: true,
  };
  const logs = logsFolder(repository);
  const dropped = new DroppedTasks(context);
  await dropped.update(board, target);
  const common = { context, settings, roster, logs, dropped, obstacles: new Obstacles(), limits: new StartLimits() };
  if (settings.dryRun) {
    const plan = { ...(await dryRun(common, board, scope, policy)), sandbox: await describeSandbox(caller, network) };
    const nothing = { landed: [], needsHuman: [], waiting: [], kept: [], stopped: null, report: null };
    return { target: target.branch, ...nothing, agents: roster.report(), logs, plan };
  }

  ensureCloneId(repository, board);
  const startedAt = context.now().toISOString();
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(streams.signal ? [streams.signal] : [])]);
  const pace = new PushPace(pushLimitOf(repository), signal);
  const countPush = (): void => pace.count();
  const lock = await lockRun(repository);
  const state: Run = {
    ...common,
    env: lock.env,
    renewer: new ClaimRenewer(context, settings.ttlMs),
    pace,
    signal,
    tell: (task, text) => streams.onEvent?.({ time: context.now().toISOString(), task, text }),
  };
  if (host) state.pullRequests = new PullRequestWatcher(state, host);
  let unpublish: (() => void) | undefined;
  try {
    PUSHES.subscribe(countPush);
    if (namesNone) state.tell(null, `working with ${listOf(settings.workers.map(({ name }) => name))}`);
    if (lock.ended > 0) state.tell(null, `ended ${plural(lock.ended, 'program')} that an earlier run left behind`);
    await recordLeftovers(context);
    for (const note of await costNotes(state)) state.tell(null, note);
    await Workplace.sweep(context);
    await sweepAgentStates(context);
    pruneLogs(repository);
    const loop = new Loop(state, scope);
    unpublish = publishStatus(state, () => loop.state());
    streams.onStart?.(() => loop.state());
    const [first] = scope.unfinished(board);
    const outcome = await (first ? warnOfRedTarget(state, target, policy) : Promise.resolve())
      .then(() => loop.runToEnd())
      .then(
        (end) => ({ end }),
        (error: unknown) => ({ error }),
      );
    const wasInterrupted = state.signal.aborted;
    stop.abort();
    await windDown(state, loop, wasInterrupted || 'error' in outcome);
    const reply = await replyOf(state, loop, scope, target, 'end' in outcome ? outcome.end : null, startedAt);
    if (wasInterrupted) return { ...reply, stopped: { code: 'interrupted', message: 'it was interrupted' } };
    if ('end' in outcome) return reply;
    Object.assign(asHandoffError(outcome.error)?.data ?? {}, { landed: reply.landed, needsHuman: reply.needsHuman });
    throw outcome.error;
  } finally {
    unpublish?.();
    PUSHES.unsubscribe(countPush);
    lock.release();
  }
}

/** A claim that cannot be handed back expires, or the next run in this clone goes on with it. */
async function windDown(state: Run, loop: Loop, isCutShort: boolean): Promise<void> {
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
  await orWarn(context, 'its spare worktrees stay until the next run', () => Workplace.sweep(context));
  await orWarn(context, "its agents' folders stay until the next run", () => sweepAgentStates(context));
  await orWarn(context, 'the record of this run is not all shared yet', async () => {
    await renewer.dropReplaced();
    if (homeOf(context.repository) && loop.jobs.endedAt > 0) await sync(context);
  });
  // A force-push since the last job began would otherwise be left for the next run to report.
  if (!isCutShort && loop.jobs.endedAt > 0 && latestLandings(board).length > 0)
    await orWarn(context, 'the target could not be looked at once more', () => state.dropped.fetchTarget());
}

async function replyOf(
  state: Run,
  loop: Loop,
  scope: Scope,
  target: Target,
  end: Decision['end'],
  startedAt: string,
): Promise<RunReply> {
  const { context, roster, logs } = state;
  const snapshot = await readSnapshot(context, { quiet: true });
  const { board } = snapshot;
  loop.narrator.tellNews(snapshot);
  const waiting = waitsOf(state, board, scope);
  const report = closingReport(state, board, { startedAt, landed: loop.narrator.landed, waiting });
  savePutAside(context.repository, board, report.needsHuman);
  const needsHuman = [...new Set(report.needsHuman.filter(({ why }) => !NEEDS[why].isExpected).map(({ id }) => id))];
  const kept = Workplace.all(context)
    .filter(({ mark }) => mark.state === 'filled')
    .map(({ mark, path }) => ({ task: board.task(mark.task)?.name ?? mark.task, path }));
  const stopped = waiting.some(({ why }) => why === 'not-started' || (why === 'review' && end === 'max-cost'))
    ? limitReached(end, state.settings)
    : null;
  return {
    target: target.branch,
    landed: loop.narrator.landed,
    needsHuman,
    waiting,
    agents: roster.report(),
    kept,
    logs,
    stopped,
    report,
    plan: null,
  };
}

function limitReached(end: Decision['end'], { maxCostUsd, maxTasks }: Settings): RunReply['stopped'] {
  if (end === null || end === 'nothing-can-move') return null;
  const messages = {
    'no-agent': 'none of its agents can be used any more',
    'max-cost': `what is left of its cap of $${maxCostUsd} would not cover another start`,
    'max-tasks': `it has reached its cap of ${maxTasks} on tasks`,
  };
  return { code: end, message: messages[end] };
}
