// What each task that a run leaves unfinished waits for.

import type { RunWait } from '../generated/types.js';
import { RED_TARGET_LABEL } from '../landing/red-target.js';
import type { Board } from '../model/board.js';
import { unfinishedBefore } from '../model/graph.js';
import { Holds } from '../model/holds.js';
import { summarize } from '../model/indexes.js';
import { isInQueue, stageOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { executionBar } from '../project/execute-from.js';
import { listOf } from '../views/text.js';
import { holdText } from '../views/waits.js';
import type { Run } from './job.js';
import type { Scope } from './scope.js';
import { Survey } from './survey.js';

export function waitsOf(run: Run, board: Board, scope: Scope): RunWait[] {
  const survey = new Survey(run, board, scope);
  // A broken target stops the tasks of every scope.
  const reports = [...board.queue('blocked')].filter(({ labels }) => labels.includes(RED_TARGET_LABEL));
  const uids = new Set([...reports, ...scope.unfinished(board)].map(({ uid }) => uid));
  return [...uids].map((uid) => {
    const task = board.task(uid) as Task;
    const [why, detail] = waitOf(run, board, survey, task);
    return { task: task.name, why, detail };
  });
}

function waitOf(
  { context, obstacles, settings }: Run,
  board: Board,
  survey: Survey,
  task: Task,
): [RunWait['why'], string] {
  const { block, claim, handoff, state, uid } = task;
  if (block) return [block.human ? 'question' : 'blocked', block.reason];
  const before = unfinishedBefore(board, task);
  if (before.length > 0) return ['prerequisite', `it waits for ${listOf(before.map(({ name }) => name))}`];
  const hold = state === 'open' && new Holds(board, context.now().toISOString()).on(summarize(task));
  if (hold) return ['prerequisite', holdText(task.name, hold)];
  const bar = executionBar(context, board, uid);
  if (bar) return ['elsewhere', bar];
  const isSubmitted = isInQueue(stageOf(task));
  if (isSubmitted && survey.lacksApproval(task)) return ['review', 'it waits for an approval'];
  if (claim) return ['elsewhere', `${claim.holder.agent} holds it, on ${board.key(claim.holder.key)?.name}`];
  const obstacle = isSubmitted ? obstacles.of(uid) : survey.obstacleTo(task);
  if (obstacle) return ['obstacle', obstacle];
  if (isSubmitted) return ['not-started', 'it is queued to land'];
  const to = state === 'waiting' && handoff?.to;
  if (to && !settings.workers.some(({ name }) => name === to)) return ['elsewhere', `it is handed off to ${to}`];
  if (state === 'waiting' && handoff?.origin === 'move') return ['elsewhere', 'it was moved to another worktree'];
  return ['not-started', 'it is ready'];
}
