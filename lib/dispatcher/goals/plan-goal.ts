// Turns a goal in the user's words into proposed tasks. It may work beside a `run`, so it has a lock, a checkout and
// agents' folders of its own.
import { findTask } from '../../actions/find-task.js';
import { requireText } from '../../actions/task-write.js';
import { addStatement } from '../../actions/tasks/add.js';
import { isProposed, showProposal } from '../../actions/tasks/proposal.js';
import { runnerFor } from '../../agents/runners/choose.js';
import { sweepStates } from '../../agents/runners/confined/state.js';
import { defaultAgents } from '../../agents/runners/default-agents.js';
import { checkReadiness } from '../../agents/runners/readiness.js';
import { HandoffError, invalid, refused } from '../../errors.js';
import type { PlanReply } from '../../generated/types.js';
import { approve } from '../../landing/verdict.js';
import { admit, type WriteOptions } from '../../ledger/admission.js';
import { orWarn } from '../../ledger/aftermath.js';
import { type Context, privatePath, requireKey, withDetachedGit } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { freshSnapshot } from '../../ledger/sync/exchange.js';
import { assertTrusted, transact } from '../../ledger/transaction.js';
import { LIMITS } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { shellLine } from '../../model/command-line.js';
import { isGoal } from '../../model/goals.js';
import { type Entry, hasEnded, type Task, taskOf } from '../../model/state.js';
import { policyAt } from '../../project/policy.js';
import { fetchTarget, requireTarget } from '../../project/target.js';
import { assertSandboxStarts } from '../../sandbox/availability.js';
import { isSandboxOn } from '../../sandbox/settings.js';
import { versionOf } from '../../views/proposal-view.js';
import { listOf, oneLine } from '../../views/text.js';
import type { Job } from '../job.js';
import { type Member, Roster } from '../roster.js';
import { lockRun } from '../run-lock.js';
import { type Seat, settingsOf } from '../settings.js';
import { ignoredFields } from './check-plan.js';
import { PlanDraft } from './draft.js';
import { goalName, type Planning, planSteps } from './plan-steps.js';
import { askPlanner } from './planner.js';

export interface PlanRequest extends Pick<WriteOptions, 'allowSecret'> {
  /** The goal in the user's words. With `revise`, the name of a proposed goal. */
  goal: string;
  /** What to change in that goal's plan, or the answer to its planner's question. */
  revise?: string;
  /** Without it, `handoff.agent` or else an agent that is installed and logged in. */
  agent?: string;
  /** The name to give a new goal. */
  id?: string;
  /** Accept the plan unread. Only a person can. */
  yes?: boolean;
  timeoutMs?: number;
  noSandbox?: boolean;
}

export interface PlanStreams {
  /** Stops the agent. The same request then goes on from there. */
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  /** Called when the agent is about to start, with a function that says what it is doing at any later time. */
  onStart?: (activity: () => string) => void;
}

/** A longer request is repeated from its file. */
const REPEATED_LENGTH = 300;

export async function plan(context: Context, request: PlanRequest, streams: PlanStreams = {}): Promise<PlanReply> {
  const { revise, id, yes, allowSecret } = request;
  const text = requireText(
    revise === undefined ? 'the goal' : 'the revision',
    revise ?? request.goal,
    LIMITS.goal,
  ).trim();
  if (revise !== undefined && id !== undefined) throw invalid('usage', '--id and --revise cannot be used together');
  if (yes && context.isAgent)
    throw refused('person-only', 'cannot accept a plan: only a person can, and you are taken for an agent', {
      hint: "leave '--yes' out, and ask a person to run 'git handoff review'",
    });
  const words = { [revise === undefined ? 'the goal' : 'the revision']: text, id, allowSecret };
  await admit(context, words);
  const known = await readSnapshot(context, { quiet: true });
  const fresh = await orWarn(context, 'the planner may not know the latest work', () => freshSnapshot(context));
  const { board } = fresh ?? known;
  assertTrusted(context, board, requireKey(context));
  const revised = revise === undefined ? undefined : findTask(board, request.goal);

  const lock = await lockRun(context.repository, 'plan');
  try {
    const draft = new PlanDraft(context, { text, id: id ?? null, revises: revised?.uid ?? null });
    if (!draft.progress.reply) {
      if (revised) assertProposedGoal(revised);
      else assertNewGoal(board, text, id);
      const scene = { board, text, goal: revised, draft, env: lock.env, isFetched: fresh !== undefined };
      await commission(context, request, streams, scene);
    }
    const reply = await store(context, request, draft, { text, id, goal: revised });
    draft.remove();
    return reply;
  } finally {
    await sweepStates(context, PlanDraft.sweep(context), 'plan').finally(() => lock.release());
  }
}

interface Scene extends Pick<Planning, 'text' | 'goal'> {
  board: Board;
  draft: PlanDraft;
  env: Record<string, string | undefined>;
  isFetched: boolean;
}

/** Leaves the planner's reply in the draft. */
async function commission(given: Context, request: PlanRequest, streams: PlanStreams, scene: Scene): Promise<void> {
  const { board, text, goal, draft, env } = scene;
  const context = { ...withDetachedGit(given), session: null, isRun: true, noSandbox: request.noSandbox };
  const { repository } = context;
  const isConfined = isSandboxOn(context);
  const agents = request.agent === undefined ? defaultAgents(context) : [request.agent];
  const settings = settingsOf({ agents, timeoutMs: request.timeoutMs });
  const { name } = settings.workers[0] as Seat;
  const member: Member = { name, slots: 1, role: 'worker', runner: runnerFor(repository, name) };
  const cwd = repository.root ?? repository.commonDir;
  const { obstacle } = checkReadiness(member.runner, cwd, repository.git.env, { isConfined });
  if (obstacle) throw obstacle;
  const target = await (scene.isFetched ? fetchTarget(context) : requireTarget(repository));
  const policy = await policyAt(repository.git, target);
  await assertSandboxStarts(context, policy?.network ?? []);

  const tell = (_task: string | null, line: string): void => streams.onProgress?.(line);
  const signal = streams.signal ?? new AbortController().signal;
  const logs = privatePath(repository, 'run', 'logs');
  const starter = { context, settings, roster: new Roster([member]), env, logs, signal, tell };
  const job = plannerJob(goal?.name ?? request.id ?? goalName(board, text), name);
  draft.keepText(text);
  await sweepStates(context, PlanDraft.sweep(context), 'plan');
  tell(
    null,
    `${name} ${draft.progress.conversation?.agent === name ? 'goes on with its plan' : `is studying ${target.branch}`}`,
  );
  streams.onStart?.(() => job.activity);
  const again = repeatLine(request, name, draft, text);
  const reply = await askPlanner({ starter, job, member, draft, board, target, policy, text, goal, again });
  draft.update({ reply: { ...reply, agent: name } });
}

async function store(
  context: Context,
  { yes, allowSecret }: PlanRequest,
  draft: PlanDraft,
  asked: Pick<Planning, 'text' | 'id' | 'goal'>,
): Promise<PlanReply> {
  const { operation, usage } = draft.progress;
  const reply = draft.progress.reply as Planning['reply'];
  const written = await transact(context, {
    verb: 'plan',
    request: { operation, allowSecret },
    // A revision abandons the tasks that it leaves out.
    ownership: asked.goal !== undefined,
    decide: ({ board, time }) => {
      const goal = asked.goal && assertProposedGoal(board.requireTask(asked.goal.uid));
      return planSteps(context, board, { ...asked, goal, reply, usage, time });
    },
  }).catch((error: unknown) => {
    // The reply no longer fits the ledger, and never will.
    if (error instanceof HandoffError && error.kind !== 'unavailable') draft.update({ reply: undefined });
    throw error;
  });
  const uid = taskOf(written.entries[0] as Entry) as string;
  let { board } = written;
  if ('plan' in reply) {
    const ignored = ignoredFields(reply.plan);
    if (ignored.length > 0) context.warn(`these fields of the plan are left out: ${oneLine(listOf(ignored), 200)}`);
    const proposed = board.requireTask(uid);
    if (yes && isProposed(proposed)) {
      await approve(context, { task: proposed.name, expect: versionOf(board, proposed) });
      ({ board } = await readSnapshot(context, { quiet: true }));
    }
  }
  const goal = board.requireTask(uid);
  return {
    goal: goal.name,
    tasks: board.tasks(goal.children).flatMap((task) => (hasEnded(task) ? [] : task.name)),
    question: 'question' in reply ? reply.question : null,
    agent: reply.agent,
    ...showProposal(context, board, goal),
  };
}

function assertNewGoal(board: Board, text: string, id: string | undefined): void {
  addStatement(board, id, {});
  const named = /^[\w.-]+$/.test(text) && board.uidNamed(text);
  if (!named || !isGoal(board.requireTask(named))) return;
  throw invalid('usage', `'${text}' is the name of a goal`, {
    hint: `to read its plan, run 'git handoff review ${text}'; to change it, add '--revise TEXT'`,
  });
}

function assertProposedGoal(task: Task): Task {
  if (isGoal(task) && isProposed(task)) return task;
  const { name } = task;
  throw refused('not-proposed', `cannot revise '${name}': it is no plan that waits to be accepted`, {
    data: { task: name },
    hint: `change its tasks with 'git handoff edit', 'abandon' and 'add TITLE --parent ${name}'`,
  });
}

function plannerJob(name: string, agent: string): Job {
  const now = Date.now();
  return {
    id: 1,
    planned: { kind: 'work', task: name, agent },
    name,
    slot: 1,
    attempt: null,
    startedAt: now,
    activity: 'preparing',
    activeAt: now,
    costUsd: 0,
    stop: new AbortController(),
  };
}

function repeatLine(
  { goal, revise, id, yes, noSandbox, allowSecret, timeoutMs }: PlanRequest,
  agent: string,
  draft: PlanDraft,
  text: string,
): string {
  const isShort = text.length <= REPEATED_LENGTH && !/^-|\n/.test(text);
  const asked = revise !== undefined ? [goal, '--revise', text] : isShort ? [text] : ['--file', draft.textPath];
  const flags = [
    id && ['--id', id],
    timeoutMs && ['--timeout', `${Math.ceil(timeoutMs / 1000)}s`],
    yes && ['--yes'],
    noSandbox && ['--no-sandbox'],
    allowSecret && ['--allow-secret'],
  ].flatMap((words) => words || []);
  return shellLine(['git', 'handoff', 'plan', ...asked, '--agent', agent, ...flags]);
}
