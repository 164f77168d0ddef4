// A goal is a task that no worker gets. Its body is the context of the tasks below it, and its acceptance list says when
// it is met.
import type { GoalCheck, GoalProgress, GoalStanding } from '../generated/types.js';
import type { Board } from './board.js';
import { waitsForNothing } from './ready-index.js';
import { stageOf } from './stage.js';
import { type Entry, hasEnded, type Task } from './state.js';

export type Goal = Task & Required<Pick<Task, 'goal'>>;

export function isGoal(task: Task): task is Goal {
  return task.goal !== undefined;
}

/** The task itself if it is a goal, or else the nearest goal above it. */
export function goalOf(board: Board, task: Task): Goal | undefined {
  return [task, ...tasksAbove(board, task)].find(isGoal);
}

/** The goals that have not ended, oldest first. */
export function unfinishedGoals(board: Board): Goal[] {
  return board.tasks(board.readAll<string>('goal/unfinished/')) as Goal[];
}

/** The goals that have ended, latest first. They are read only as far as the caller goes. */
export function* endedGoals(board: Board): Iterable<Goal> {
  for (const uid of board.readAll<string>('goal/ended/')) yield board.requireTask(uid) as Goal;
}

/** The parent, its parent, and so on. */
export function tasksAbove(board: Board, { definition: { parent } }: Pick<Task, 'definition'>): Task[] {
  const above: Task[] = [];
  for (let uid = parent; uid; uid = (above.at(-1) as Task).definition.parent) above.push(board.requireTask(uid));
  return above;
}

/** The children, their children, and so on. */
export function tasksBelow(board: Board, { children }: Pick<Task, 'children'>): Task[] {
  const below = board.tasks(children);
  for (const task of below) for (const uid of task.children) below.push(board.requireTask(uid));
  return below;
}

export function progressOf(below: Pick<Task, 'state'>[]): GoalProgress {
  const abandoned = below.filter(({ state }) => state === 'abandoned').length;
  return {
    total: below.length - abandoned,
    done: below.filter(({ state }) => state === 'done').length,
    abandoned,
  };
}

export function goalStanding(board: Board, goal: Goal): GoalStanding {
  const { state, uid, children } = goal;
  if (stageOf(goal) === 'proposed') return 'proposed';
  if (state === 'done' || state === 'abandoned') return state;
  if (state === 'blocked' || state === 'waiting') return 'blocked';
  if (state === 'claimed') return 'checking';
  if (!waitsForNothing(board, uid)) return 'working';
  // To check a goal whose tasks were all abandoned would only bring them back as gaps.
  return children.some((child) => board.requireTask(child).state === 'done') ? 'due' : 'empty';
}

/** Oldest first. `history` must leave out what was set aside. */
export function checksIn(history: Entry[]): GoalCheck[] {
  return history.flatMap(({ annotations, author, time }) => {
    if (!annotations?.checked) return [];
    const { verdict, commit, gaps, report } = annotations.checked;
    return { verdict, commit, gaps, report, agent: author.agent, time };
  });
}

/** An unfinished task below an abandoned one is never offered. */
export function isStranded(board: Board, task: Task): boolean {
  return !hasEnded(task) && tasksAbove(board, task).some(({ state }) => state === 'abandoned');
}
