// Turns what the caller typed, or left out, into a task.
import { invalid, refused } from '../errors.js';
import type { Author } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { holds, isSameAgent, lostRun } from '../model/holder.js';
import { type HandoffEntry, isHandoff, type Task, type TaskSummary, taskOf } from '../model/state.js';

const SHOWN_CANDIDATES = 6;

export interface Named {
  task: Task;
  /** Set when the caller named one particular handoff. */
  handoff?: HandoffEntry;
}

/** By its name, a unique prefix of that, or the id of the task or of one of its handoffs. */
export function findTask(board: Board, name: string): Task {
  return findNamed(board, name).task;
}

export function findNamed(board: Board, name: string): Named {
  const wellFormed = /^[\w.-]+$/.test(name);
  const exact = wellFormed ? board.uidNamed(name) : undefined;
  if (exact) return { task: board.task(exact) as Task };
  const matches = new Map<string, Named>();
  for (const uid of wellFormed ? board.uidsWithNamePrefix(name) : []) {
    if (matches.set(uid, { task: board.task(uid) as Task }).size > SHOWN_CANDIDATES) break;
  }
  for (const entry of /^[0-9a-f]{6,64}$/.test(name) ? board.entriesWithIdPrefix(name) : []) {
    const task = (entry.type === 'add' || isHandoff(entry)) && board.task(taskOf(entry) as string);
    if (task) matches.set(task.uid, isHandoff(entry) ? { task, handoff: entry } : { task });
  }
  const [match, another] = matches.values();
  if (another)
    throw ambiguous(
      `'${name}' could mean several tasks`,
      [...matches.values()].map(({ task }) => task),
    );
  if (match) return match;
  throw refused('task-not-found', `no task is named '${name}'`, {
    data: { task: name },
    hint: "run 'git handoff list --all'",
  });
}

/** The named task, or else the one that the caller holds. */
export function findHeld(board: Board, caller: Author, request: { task?: string; generation?: number }): Task {
  const task =
    request.task === undefined ? heldIfAny(board, caller, request.generation) : findTask(board, request.task);
  if (task) return task;
  throw refused('nothing-held', `'${caller.agent}' holds no task here`, {
    hint: "name the task, or run 'git handoff status'",
  });
}

/** Falls back on a task whose claim the caller lost here, so that the refusal can say what happened. */
export function heldIfAny(board: Board, caller: Author, generation?: number): Task | undefined {
  const claimed = [...board.queue('claimed')];
  const held = claimed.filter((task) => holds(caller, task));
  const proven = claimed.filter(
    ({ claim }) => claim && claim.generation === generation && isSameAgent(caller, claim.holder),
  );
  const task = theOnly(board, held.length > 0 ? held : proven, `'${caller.agent}' holds several tasks`);
  return task ?? (caller.worktree ? board.tasksIn(caller.worktree).find((each) => lostRun(caller, each)) : undefined);
}

/** The task that waits in this worktree, or else the only one that waits for the caller. */
export function waitingIfAny(board: Board, caller: Author): Task | undefined {
  const waiting = [...board.queue('waiting')];
  const here = waiting.filter(({ handoff }) => caller.worktree !== null && handoff?.worktree === caller.worktree);
  const forCaller = (tasks: TaskSummary[]): TaskSummary[] => tasks.filter((task) => waitsFor(task, caller.agent));
  const candidates = [forCaller(here), here, forCaller(waiting)].find(({ length }) => length > 0) ?? [];
  return theOnly(board, candidates, 'several handoffs are waiting');
}

export function waitsFor({ state, handoff }: Pick<Task, 'state' | 'handoff'>, agent: string): boolean {
  return state === 'waiting' && (handoff?.to ?? agent) === agent;
}

/** The named task, or else the one that the caller holds, or else the one that is waiting. */
export function findMeant(board: Board, caller: Author, name: string | undefined): Task {
  const task = name === undefined ? (heldIfAny(board, caller) ?? waitingIfAny(board, caller)) : findTask(board, name);
  if (task) return task;
  throw refused('nothing-held', `'${caller.agent}' holds no task, and none is waiting here`, {
    hint: "name the task, or run 'git handoff list'",
  });
}

export function theOnly(board: Board, tasks: Pick<Task, 'uid' | 'name'>[], problem: string): Task | undefined {
  if (tasks.length > 1) throw ambiguous(problem, tasks);
  return tasks[0] && board.task(tasks[0].uid);
}

function ambiguous(problem: string, tasks: Pick<Task, 'name'>[]): Error {
  const candidates = tasks.slice(0, SHOWN_CANDIDATES).map(({ name }) => name);
  const more = tasks.length > candidates.length ? ', …' : '';
  return invalid('ambiguous-task', `${problem}: ${candidates.join(', ')}${more}`, {
    data: { candidates },
    hint: 'name the one that you mean',
  });
}
