// Carries out each kind of job that a run can decide on.

import { finishGoal } from '../actions/ownership/finish-goals.js';
import { release } from '../actions/ownership/release.js';
import { HandoffError } from '../errors.js';
import type { LandReply } from '../generated/types.js';
import { land } from '../landing/land.js';
import type { Following } from '../landing/pull-requests/tend.js';
import type { Board } from '../model/board.js';
import { isGoal } from '../model/goals.js';
import { prerequisitesOf } from '../model/graph.js';
import { landingOf } from '../model/stage.js';
import { type Claim, hasEnded, type Task } from '../model/state.js';
import { listOf } from '../views/text.js';
import { ask, handBack } from './claims.js';
import { checkGoal } from './goals/check-goal.js';
import { type HeldTask, heldTasksOf } from './held-task.js';
import { type Job, type Run, show } from './job.js';
import { reviewWith } from './review.js';
import { tidy } from './tidy.js';
import { storableWhole } from './whole-words.js';
import { work } from './work.js';
import { Workplace } from './workplace.js';

/** The name under which a run writes what none of its agents said. */
export const DISPATCHER = 'dispatcher';

/** Resolves to the tasks that met an obstacle, each with what it is. */
export async function carryOut(run: Run, job: Job, board: Board): Promise<Map<string, string>> {
  const { planned } = job;
  if (planned.kind === 'land') return landAll(run, job, board, await withPrerequisites(run, board, planned.tasks));
  const places = Workplace.all(run.context).filter(({ mark }) => mark.task === planned.task);
  const task = board.requireTask(planned.task);
  const [heldTask] = heldTasksOf(board, places);
  if (planned.kind === 'tidy') await tidy(run, board, places);
  else if (heldTask && (planned.kind === 'hand-back' || !heldTask.place.exists))
    await letGo(run, heldTask, whyHandedBack(board, task));
  else if (planned.kind === 'finish') await finishGoal(run.context, task.uid);
  // A check that was cut short cannot go on, as the next must be a fresh one.
  else if (planned.kind === 'work' && isGoal(task) && heldTask) await letGo(run, heldTask, 'its check was cut short');
  else if (planned.kind === 'work' && isGoal(task)) await checkGoal(run, job, board, task, planned.agent);
  else if (planned.kind === 'work') await work(run, job, board, task, planned.agent);
  else if (planned.kind === 'review') await reviewWith(run, job, task, planned.agent);
  else if (planned.kind === 'ask') {
    const author = heldTask ? await heldTask.place.contextOf(holderOf(heldTask)) : run.context;
    await ask(author, task, await storableWhole(planned.question, run.context), { isStuck: true });
    if (heldTask) await run.renewer.saveForLater(heldTask, author.agent);
  }
  return new Map();
}

/** Ends a claim of ours, with the work carried if there is any. */
export async function letGo({ context }: Run, heldTask: HeldTask, reason: string): Promise<void> {
  const { task, place } = heldTask;
  const agent = holderOf(heldTask);
  if (place.exists && place.mark.state !== 'empty') return handBack(await place.contextOf(agent), task, reason);
  await release({ ...context, agent }, { task: task.name, reason, generation: task.generation });
}

function whyHandedBack(board: Board, task: Task): string {
  const parts = board.tasks(task.children).flatMap((part) => (hasEnded(part) ? [] : part.name));
  return parts.length > 0 ? `it waits for its parts: ${listOf(parts, 20)}` : 'the run cannot go on with it now';
}

function holderOf({ task }: HeldTask): string {
  return (task.claim as Claim).holder.agent;
}

/** Leaves out the tasks that build on one which a force-push has dropped since their agents began. */
async function withPrerequisites({ dropped }: Run, board: Board, uids: string[]): Promise<Task[]> {
  const tasks = board.tasks(uids);
  if (!tasks.some((task) => board.tasks(prerequisitesOf(board, task)).some(landingOf))) return tasks;
  await dropped.fetchTarget();
  return tasks.filter((task) => dropped.before(board, task).length === 0);
}

async function landAll(run: Run, job: Job, board: Board, tasks: Task[]): Promise<Map<string, string>> {
  // With no names, `land` would take the whole queue.
  if (tasks.length === 0) return new Map();
  await run.pace.turn('land');
  const { timeoutMs, ttlMs } = run.settings;
  const streams = {
    signal: run.signal,
    onProgress: (line: string) => show(job, line),
    onWait: () => show(job, 'waiting for a check to end'),
  };
  const request = { tasks: tasks.map(({ name }) => name), timeoutMs, ttlMs };
  const landing = (following: Following): Promise<LandReply> => land(run.context, request, { ...streams, following });
  const reply = await (
    run.pullRequests?.during(board, tasks, landing) ?? landing({ host: null, leastApprovals: 0 })
  ).catch((error: unknown): Pick<LandReply, 'heldBack'> => {
    if (error instanceof HandoffError && error.code === 'nothing-to-land') return error.data as unknown as LandReply;
    throw error;
  });
  const uidOf = (name: string): string => (tasks.find((task) => task.name === name) as Task).uid;
  const waitsForOthers = ['landing', 'review'];
  return new Map(
    reply.heldBack
      .filter(({ why }) => !waitsForOthers.includes(why))
      .filter(({ task }) => !run.pullRequests?.follows(uidOf(task)))
      .map(({ task, detail }) => [uidOf(task), detail]),
  );
}
