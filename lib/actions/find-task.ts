// Turns what the caller typed, or left out, into a task.
import { invalid, refused } from '../errors.js';
import type { Author } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { holds, isSameAgent, lostRun } from '../model/holder.js';
import { type HandoffEntry, isHandoff, type Task, type TaskSummary, taskOf } from '../model/state.js';

const SHOWN_CANDIDATES = 6;
const GENERATED_NAME_LENGTH = 7;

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
  if (exact) return { task: board.requireTask(exact) };
  const matches = new Map<string, Named>();
  const near: Task[] = [];
  for (const uid of wellFormed ? board.uidsWithNamePrefix(name) : []) {
    const task = board.requireTask(uid);
    if (stopsInsideNumber(name, task)) near.push(task);
    else if (matches.set(uid, { task }).size > SHOWN_CANDIDATES) break;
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
  const { names, text } = shortList(near);
  throw refused('task-not-found', `no task is named '${name}'${text && `; it is near ${text}`}`, {
    data: { task: name, near: names },
    hint: text ? "give the whole number, or run 'git handoff list --all'" : "run 'git handoff list --all'",
  });
}

/**
 * Whether a prefix ends in the middle of a number. `task-1` may be another task's name, so it does not abbreviate
 * `task-12` or `task-1.2`. A generated name is a hash, which may be cut anywhere unless the rest looks like a number.
 */
function stopsInsideNumber(prefix: string, { name, uid }: Task): boolean {
  if (uid.startsWith(name) && name.length >= GENERATED_NAME_LENGTH) return /^\d{1,3}$/.test(prefix);
  return /\d$/.test(prefix) && /^\.?\d/.test(name.slice(prefix.length));
}

/** The named task, or else the one that the caller holds in this worktree. */
export function findHeld(board: Board, caller: Author, request: { task?: string; generation?: number }): Task {
  const task =
    request.task === undefined ? heldIfAny(board, caller, request.generation) : findTask(board, request.task);
  if (task) return task;
  throw nothingHeld(board, caller, 'holds no task here', "name the task, or run 'git handoff status'");
}

/**
 * The task that the caller holds, when it names none. Subagents share a session, so only a claim made in this worktree
 * counts, or one that `generation` proves. Falls back on a claim that the caller lost here, so that the refusal can say
 * what happened.
 */
export function heldIfAny(board: Board, caller: Author, generation?: number): Task | undefined {
  const claimed = [...board.queue('claimed')];
  const held = claimed.filter((task) => holds(caller, task));
  const proven = claimed.filter(
    ({ claim }) => claim && claim.generation === generation && isSameAgent(caller, claim.holder),
  );
  const here = held.filter((task) => isClaimedHere(caller, task));
  // A wrong generation is refused later, in words that name the task.
  const candidates = generation === undefined ? here : ([here, proven, held].find(({ length }) => length > 0) ?? []);
  const task = theOnly(board, candidates, `'${caller.agent}' holds several tasks`);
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

/**
 * Like `waitingIfAny`, except that a caller with a claim in another worktree gets only a task that waits in this one.
 */
export function waitingIfMeant(board: Board, caller: Author): Task | undefined {
  const waitsHere = [...board.queue('waiting')].some(({ handoff }) => handoff?.worktree === caller.worktree);
  return waitsHere || heldElsewhere(board, caller).length === 0 ? waitingIfAny(board, caller) : undefined;
}

export function waitsFor({ state, handoff }: Pick<Task, 'state' | 'handoff'>, agent: string): boolean {
  return state === 'waiting' && (handoff?.to ?? agent) === agent;
}

/** The named task, or else the one that the caller holds, or else the one that is waiting. */
export function findMeant(board: Board, caller: Author, name: string | undefined): Task {
  const task = name === undefined ? (heldIfAny(board, caller) ?? waitingIfMeant(board, caller)) : findTask(board, name);
  if (task) return task;
  throw nothingHeld(
    board,
    caller,
    'holds no task here, and none is waiting',
    "name the task, or run 'git handoff list'",
  );
}

/** The refusal for a caller who named no task. It lists what the session holds elsewhere, and offers no line to paste. */
export function nothingHeld(board: Board, caller: Author, problem: string, hint: string): Error {
  const { names, text } = shortList(heldElsewhere(board, caller));
  const others = text && `; in other worktrees this session holds ${text}, which may be another subagent's work`;
  return refused('nothing-held', `'${caller.agent}' ${problem}${others}`, { data: { elsewhere: names }, hint });
}

function heldElsewhere(board: Board, caller: Author): TaskSummary[] {
  return [...board.queue('claimed')].filter((task) => holds(caller, task) && !isClaimedHere(caller, task));
}

function isClaimedHere(caller: Author, { claim }: Pick<Task, 'claim'>): boolean {
  return claim?.holder.worktree === caller.worktree;
}

export function theOnly(board: Board, tasks: Pick<Task, 'uid' | 'name'>[], problem: string): Task | undefined {
  if (tasks.length > 1) throw ambiguous(problem, tasks);
  return tasks[0] && board.task(tasks[0].uid);
}

function ambiguous(problem: string, tasks: Pick<Task, 'name'>[]): Error {
  const { names, text } = shortList(tasks);
  return invalid('ambiguous-task', `${problem}: ${text}`, {
    data: { candidates: names },
    hint: 'name the one that you mean',
  });
}

function shortList(tasks: Pick<Task, 'name'>[]): { names: string[]; text: string } {
  const names = tasks.slice(0, SHOWN_CANDIDATES).map(({ name }) => name);
  return { names, text: `${names.join(', ')}${tasks.length > names.length ? ', …' : ''}` };
}
