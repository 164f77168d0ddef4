// Carries out each kind of step that the planner can choose.

import { release } from '../actions/ownership/release.js';
import { HandoffError } from '../errors.js';
import type { LandReply } from '../generated/types.js';
import { land } from '../landing/land.js';
import type { Board } from '../model/board.js';
import { landingOf } from '../model/stage.js';
import type { Claim, Task } from '../model/state.js';
import { ask, handBack, storable } from './claims.js';
import { type Job, type Run, show } from './job.js';
import type { Holding } from './keeper.js';
import { tasksOf } from './plan.js';
import { reviewWith } from './review.js';
import { holdingsOf, spentPlaces } from './survey.js';
import { work } from './work.js';
import { Workplace } from './workplace.js';

/** The name under which a run writes what none of its agents said. */
export const DISPATCHER = 'dispatcher';

/** Resolves to the tasks that met an obstacle, each with what it is. */
export async function carryOut(run: Run, job: Job, board: Board): Promise<Map<string, string>> {
  const { step } = job;
  if (step.kind === 'land') return landAll(run, job, board.tasks(tasksOf(step)));
  const places = Workplace.all(run.context).filter(({ mark }) => mark.task === step.task);
  const task = board.task(step.task) as Task;
  const [holding] = holdingsOf(board, places);
  if (step.kind === 'tidy') await tidy(board, task, places);
  else if (holding && (step.kind === 'hand-back' || !holding.place.exists))
    await letGo(run, holding, 'the run cannot go on with it now');
  else if (step.kind === 'work') await work(run, job, board, task, step.agent);
  else if (step.kind === 'review') await reviewWith(run, job, task, step.agent);
  else if (step.kind === 'ask') {
    const author = holding ? await holding.place.contextOf(holderOf(holding)) : run.context;
    await ask(author, task, await storable(step.question), { isStuck: true });
    if (holding) await run.keeper.saveForLater(holding, author.agent);
  }
  return new Map();
}

/** Ends a claim of ours, with the work carried if there is any. */
export async function letGo({ context }: Run, holding: Holding, reason: string): Promise<void> {
  const { task, place } = holding;
  const agent = holderOf(holding);
  if (place.exists && place.mark.state !== 'empty') return handBack(await place.contextOf(agent), task, reason);
  await release({ ...context, agent }, { task: task.name, reason, generation: task.generation });
}

function holderOf({ task }: Holding): string {
  return (task.claim as Claim).holder.agent;
}

async function tidy(board: Board, task: Task | undefined, places: Workplace[]): Promise<void> {
  const landing = task && landingOf(task);
  const landed = landing && task.submission ? [task.submission.commit, landing.commit] : [];
  for (const place of spentPlaces(board, places)) await place.remove(landed);
}

async function landAll(run: Run, job: Job, tasks: Task[]): Promise<Map<string, string>> {
  const { timeoutMs, ttlMs } = run.settings;
  const streams = { signal: run.signal, onProgress: (line: string) => show(job, line) };
  const reply = await land(run.context, { tasks: tasks.map(({ name }) => name), timeoutMs, ttlMs }, streams).catch(
    (error: unknown): Pick<LandReply, 'heldBack'> => {
      if (error instanceof HandoffError && error.code === 'nothing-to-land') return error.data as unknown as LandReply;
      throw error;
    },
  );
  const uidOf = (name: string): string => (tasks.find((task) => task.name === name) as Task).uid;
  const waitsForOthers = ['landing', 'review'];
  return new Map(
    reply.heldBack.filter(({ why }) => !waitsForOthers.includes(why)).map(({ task, detail }) => [uidOf(task), detail]),
  );
}
