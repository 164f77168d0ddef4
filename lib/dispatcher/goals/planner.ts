// Has an agent study a throwaway checkout of the target, until it gives a plan or asks a question.

import { rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { BLANK_DEFINITION } from '../../actions/tasks/definition.js';
import { isProposed } from '../../actions/tasks/proposal.js';
import type { AgentRun } from '../../agents/runners/run-agent.js';
import { Checkout } from '../../checkouts/checkout.js';
import { checkCheckoutPath } from '../../checkouts/location.js';
import { HandoffError, refused, unavailable } from '../../errors.js';
import { ignoring, removeTree } from '../../files.js';
import type { GoalPlan } from '../../generated/types.js';
import { validate } from '../../generated/validators/input/plan.js';
import type { Context } from '../../ledger/context.js';
import { taskLogsFolder } from '../../ledger/logs/layout.js';
import type { Board } from '../../model/board.js';
import { commandText } from '../../model/command-line.js';
import { isWrittenNote } from '../../model/cost.js';
import { isStranded } from '../../model/goals.js';
import { newTask } from '../../model/rules/definition.js';
import { type Task, type TaskSummary, UNFINISHED_STATES } from '../../model/state.js';
import type { Policy } from '../../project/policy-file.js';
import type { Target } from '../../project/target.js';
import { isSandboxOn } from '../../sandbox/settings.js';
import { startOf } from '../../views/budget.js';
import { correctionPrompt, GO_ON_PROMPT, type PlannerBriefing, plannerPrompt } from '../../views/planner-prompt.js';
import { clockTime, oneLine, quoted } from '../../views/text.js';
import type { Job } from '../job.js';
import type { Member } from '../roster.js';
import { type Starter, start } from '../start.js';
import { storableWhole } from '../whole-words.js';
import { orderedTasks, repeatsIn } from './check-plan.js';
import { questionInsteadOf, readClosingJson } from './closing-json.js';
import type { PlanDraft, PlannerReply } from './draft.js';
import { mayWaitFor } from './plan-steps.js';

export interface Commission {
  starter: Starter;
  job: Job;
  member: Member;
  draft: PlanDraft;
  board: Board;
  target: Target;
  policy: Policy | null;
  /** The user's words: the goal, or what to revise. */
  text: string;
  /** The proposed goal that is revised. */
  goal: Task | undefined;
  /** The command that goes on after an interruption. */
  again: string;
}

const MOST_OPEN_TASKS = 200;
/** So much of a faulty reply goes back to an agent that has no conversation to continue. */
const QUOTED_REPLY_BYTES = 100_000;
const QUESTION_BYTES = 50_000;

/** Call it only under the lock on planning. */
export async function askPlanner(commission: Commission): Promise<PlannerReply> {
  const { starter, member, target } = commission;
  const { context } = starter;
  const { repository } = context;
  // An agent's conversation belongs to a folder, so the path is always the same.
  const path = checkCheckoutPath(repository, 'plan');
  const remove = async (): Promise<void> => {
    await Checkout.remove(repository, path, 'lock').catch(() => false);
    removeTree(path);
    ignoring([], () => rmdirSync(dirname(path)));
  };
  await commission.draft.countLatest(context);
  await remove();
  try {
    const at = { commit: target.commit };
    const checkout = await Checkout.add(repository, path, { at, replace: true, isConfined: isSandboxOn(context) });
    await checkout.switchTo(target.commit);
    const complaint = await checkout.updateSubmodules();
    if (complaint) context.warn(`the planner cannot read all submodules: ${complaint}`);
    const git = checkout.repository.git.detached();
    return await converse(commission, { ...context, agent: member.name, repository: { ...checkout.repository, git } });
  } finally {
    await remove();
  }
}

/** A reply that cannot be used goes back once, with the error. So does one that repeats a task, but the planner may insist. */
async function converse(commission: Commission, there: Context): Promise<PlannerReply> {
  const { starter, job, member, draft } = commission;
  const opening = plannerPrompt(briefingOf(commission));
  const first = await turn(commission, there, GO_ON_PROMPT, opening);
  const reply = await readReply(commission, first);
  const repeatsOf = (each: PlannerReply): string | undefined =>
    'plan' in each ? repeatsIn(each.plan, openTasksOf(commission)) : undefined;
  const fault = reply instanceof HandoffError ? reply.message : repeatsOf(reply);
  if (fault === undefined) return reply as PlannerReply;

  starter.tell(null, `${member.name}'s plan goes back once: ${oneLine(fault, 300)}`);
  const correction = correctionPrompt(fault);
  const said = `What you replied before\n${quoted(startOf(first.text, QUOTED_REPLY_BYTES), '  ')}`;
  const second = await readReply(
    commission,
    await turn(commission, there, correction, `${opening}\n${said}\n\n${correction}`),
  );
  if (!(second instanceof HandoffError)) {
    const repeats = repeatsOf(second);
    if (repeats) starter.context.warn(oneLine(repeats, 1000));
    return second;
  }
  draft.update({ conversation: null });
  throw refused('bad-plan', `${member.name} gave no usable plan in two tries: ${second.message}`, {
    data: { agent: member.name, cause: second.code },
    hint: `its replies are in ${taskLogsFolder(starter.context.repository, job.name)}\nto try again: ${commission.again}`,
  });
}

/** `news` is for an agent that continues its conversation, and `whole` for one that begins anew. */
async function turn(commission: Commission, there: Context, news: string, whole: string): Promise<AgentRun> {
  const { starter, job, member, draft, policy, goal, again } = commission;
  const { conversation } = draft.progress;
  const resume = conversation?.agent === member.name ? conversation : null;
  const result = await start(starter, job, member, there, {
    task: standIn(commission, goal),
    role: 'planner',
    keepStart: (latest) => draft.update({ latest }),
    network: policy?.network ?? [],
    access: 'read',
    prompt: resume ? news : whole,
    freshPrompt: whole,
    resume,
    onActivity: ({ session }) => {
      if (session && session !== draft.progress.conversation?.session)
        draft.update({ conversation: { agent: member.name, session, usage: null } });
    },
  });
  draft.update({ conversation: result.conversation && { ...result.conversation, agent: member.name } });
  await draft.countLatest(starter.context);
  if (result.outcome === 'finished') return result;
  if (result.outcome === 'lost-session' && resume) return turn(commission, there, news, whole);
  const until = result.resetsAt ? `, until ${clockTime(result.resetsAt.getTime())}` : '';
  throw unavailable('planning-stopped', `${member.name} did not finish the plan: ${result.summary}${until}`, {
    data: { agent: member.name, outcome: result.outcome, resetsAt: result.resetsAt?.toISOString() ?? null },
    hint: `to go on from where it stopped: ${again}`,
  });
}

async function readReply({ starter, board, goal }: Commission, result: AgentRun): Promise<PlannerReply | HandoffError> {
  const question = questionInsteadOf('tasks', result.text);
  if (question) return { question: startOf(await storableWhole(question, starter.context), QUESTION_BYTES) };
  try {
    const plan = await readClosingJson(starter.context, result, validate, 'the plan');
    orderedTasks(plan, mayWaitFor(board, goal));
    return { plan };
  } catch (error) {
    if (error instanceof HandoffError && error.kind === 'invalid') return error;
    throw error;
  }
}

/** The sandbox keeps an agent's conversation under its task's identity, so the draft's id serves as that. */
function standIn({ draft, job, starter }: Commission, goal: Task | undefined): Task {
  const definition = goal?.definition ?? BLANK_DEFINITION;
  const time = starter.context.now().toISOString();
  return newTask({ id: draft.id, body: { name: job.name, definition }, time, position: 0 }, job.name);
}

/** A goal is no work of its own, and the proposed tasks of the plan that is revised are the planner's to replace. */
function openTasksOf({ board, goal }: Commission): TaskSummary[] {
  return UNFINISHED_STATES.flatMap((state) => [...board.queue(state)]).filter(
    ({ uid, isGoal, parent, stage }) =>
      !isGoal && !(parent === goal?.uid && stage === 'proposed') && !isStranded(board, board.requireTask(uid)),
  );
}

function briefingOf(commission: Commission): PlannerBriefing {
  const { starter, board, target, policy, text, goal } = commission;
  const open = openTasksOf(commission);
  return {
    target: target.branch,
    text,
    earlier: goal && earlierPlanning(board, goal),
    openTasks: open.slice(0, MOST_OPEN_TASKS),
    moreOpenTasks: Math.max(0, open.length - MOST_OPEN_TASKS),
    checks: (policy?.require ?? []).map(commandText),
    protect: policy?.protect ?? [],
    isConfined: isSandboxOn(starter.context),
  };
}

function earlierPlanning(board: Board, goal: Task): PlannerBriefing['earlier'] {
  const children = board.tasks(goal.children);
  const plan: GoalPlan = {
    title: goal.definition.title,
    context: goal.definition.body,
    acceptance: goal.goal?.acceptance ?? [],
    tasks: children.filter(isProposed).map(({ name, definition: { title, body, after } }) => ({
      id: name,
      title,
      body,
      after: board.tasks(after).map((other) => other.name),
    })),
  };
  return {
    notes: board
      .effectiveHistory(goal.uid)
      .filter(isWrittenNote)
      .map(({ body }) => body.text),
    plan: children.length > 0 ? plan : null,
    rejected: children.filter(({ state }) => state === 'abandoned').map(({ definition }) => definition.title),
  };
}
