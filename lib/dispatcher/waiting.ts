// What each task that a run leaves behind waits for.

import type { RunWait } from '../generated/types.js';
import { RED_TARGET_LABEL } from '../landing/red-target.js';
import type { Board } from '../model/board.js';
import { Delays } from '../model/delays.js';
import { goalStanding, isGoal } from '../model/goals.js';
import { unfinishedBefore } from '../model/graph.js';
import { summarize } from '../model/indexes.js';
import { pullRequestOf } from '../model/pull-request.js';
import { isInQueue, landingOf, stageOf } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { executionBar } from '../project/execute-from.js';
import { droppedText } from '../views/dropped-text.js';
import { reviewNeedText } from '../views/needs.js';
import { pullRequestLine } from '../views/pull-request-text.js';
import { listOf } from '../views/text.js';
import { delayText } from '../views/waits.js';
import type { Scope } from './scope.js';
import { Survey, type Surveyed } from './survey.js';

export function waitsOf(run: Surveyed, board: Board, scope: Scope): RunWait[] {
  const survey = new Survey(run, board, scope);
  // A target that is broken, or that has lost landed work, concerns the tasks of every scope.
  const reports = [...board.queue('blocked')].filter(({ labels }) => labels.includes(RED_TARGET_LABEL));
  const uids = new Set([...run.dropped.on(board), ...reports, ...scope.unfinished(board)].map(({ uid }) => uid));
  return board.tasks(uids).map((task) => {
    const [why, detail] = waitOf(run, board, survey, task);
    return { task: task.name, why, detail };
  });
}

function waitOf(run: Surveyed, board: Board, survey: Survey, task: Task): [RunWait['why'], string] {
  const { context, dropped, obstacles, settings } = run;
  const { block, claim, handoff, state, uid } = task;
  const namesOf = (tasks: Task[]): string => listOf(tasks.map(({ name }) => name));
  const landing = landingOf(task);
  if (landing) return ['dropped', droppedText(landing)];
  if (block) return [block.human ? 'question' : 'blocked', block.reason];
  const before = unfinishedBefore(board, task);
  if (before.length > 0) return ['prerequisite', `it waits for ${namesOf(before)}`];
  const lacking = dropped.before(board, task);
  if (lacking.length > 0) return ['prerequisite', `it needs ${namesOf(lacking)}, which the target no longer has`];
  const delay = state === 'open' && new Delays(board, context.now().toISOString()).on(summarize(task));
  if (delay && !obstacles.of(uid)) return ['prerequisite', delayText(task.name, delay)];
  const bar = executionBar(context, board, uid);
  if (bar) return ['elsewhere', bar];
  const isSubmitted = isInQueue(stageOf(task));
  const { leftUsd, askedOn } = survey.capUse(task);
  if (isSubmitted && survey.approvalsLacking(task) > 0) {
    const isUnaffordable = leftUsd <= 0 && settings.reviewers.length > 0;
    return [
      'review',
      `${reviewNeedText(board, task)}${isUnaffordable ? '; --max-task-cost leaves nothing for a reviewer' : ''}`,
    ];
  }
  if (askedOn && !isSubmitted && !claim)
    return ['prerequisite', `it waits for your answer on ${askedOn.name}, whose cap it shares`];
  // A claim that this run could not hand back is not another's work in progress.
  if (claim && !obstacles.of(uid))
    return ['elsewhere', `${claim.holder.agent} holds it, on ${board.key(claim.holder.key)?.name}`];
  const obstacle = isSubmitted ? obstacles.of(uid) : survey.obstacleTo(task);
  if (obstacle) return ['obstacle', obstacle];
  if (stageOf(task) === 'pull-request')
    return ['pull-request', pullRequestLine({ pullRequest: pullRequestOf(task) ?? null })];
  if (isSubmitted) return ['not-started', 'it is queued to land'];
  const to = state === 'waiting' && handoff?.to;
  if (to && !settings.workers.some(({ name }) => name === to)) return ['elsewhere', `it is handed off to ${to}`];
  if (state === 'waiting' && handoff?.origin === 'move') return ['elsewhere', 'it was moved to another worktree'];
  if (isGoal(task) && goalStanding(board, task) === 'empty') return ['prerequisite', 'the goal has no task to do'];
  return ['not-started', isGoal(task) ? 'the goal waits to be checked' : 'it is ready'];
}
