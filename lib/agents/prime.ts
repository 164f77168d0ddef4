import { waitsFor } from '../actions/find-task.js';
import type { PrimeReply, TaskSummaryView } from '../generated/types.js';
import { type Context, callerOf } from '../ledger/context.js';
import { findSnapshot } from '../ledger/snapshot.js';
import { LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { holds } from '../model/holder.js';
import { readyTasks } from '../model/ready.js';
import type { TaskSummary } from '../model/state.js';
import { primeText } from '../views/prime-text.js';
import { toResultView, toSummaryView } from '../views/task-view.js';

export interface PrimeRequest {
  /** The most bytes that the brief may take. */
  budget?: number;
}

const READY_SHOWN = 5;

export const NOTHING_TO_PRIME: PrimeReply = {
  held: [],
  waiting: [],
  heldByOthers: [],
  results: [],
  ready: [],
  brief: '',
};

/** What an agent needs to know as it starts. It writes nothing, and has nothing to say where there is no store. */
export async function prime(context: Context, request: PrimeRequest = {}): Promise<PrimeReply> {
  const snapshot = await findSnapshot(context);
  return snapshot ? primeFrom(context, snapshot.board, request) : NOTHING_TO_PRIME;
}

export function primeFrom(context: Context, board: Board, { budget = LIMITS.brief }: PrimeRequest = {}): PrimeReply {
  const caller = callerOf(context);
  const now = context.now();
  const isHere = (worktree: string | null | undefined): boolean => worktree !== null && worktree === caller.worktree;
  const views = (tasks: TaskSummary[]): TaskSummaryView[] => tasks.map((task) => toSummaryView(task, now));

  const claimed = [...board.queue('claimed')];
  const held = claimed.filter((task) => holds(caller, task));
  const heldByOthers = claimed.filter((task) => isHere(task.claim?.holder.worktree) && !holds(caller, task));
  const waiting = [...board.queue('waiting')].filter(({ handoff }) => isHere(handoff?.worktree));
  const results = board
    .tasks([...held, ...waiting.filter((task) => waitsFor(task, caller.agent))].map(({ uid }) => uid))
    .flatMap((parent) => parent.results.filter(({ delivered }) => !delivered).map((result) => ({ parent, result })))
    .map(({ parent, result }) => ({ parent: parent.name, result: toResultView(board, result) }));

  const shown = new Set([...held, ...heldByOthers, ...waiting].map(({ uid }) => uid));
  const ready: TaskSummary[] = [];
  const filter = { agent: caller.agent, time: now.toISOString(), worktree: caller.worktree, keyOf: () => caller.key };
  for (const task of readyTasks(board, filter)) {
    if (!shown.has(task.uid) && ready.push(task) === READY_SHOWN) break;
  }
  const facts = {
    held: views(held),
    waiting: views(waiting),
    heldByOthers: views(heldByOthers),
    results,
    ready: views(ready),
  };
  return { ...facts, brief: primeText(facts, caller.agent, now, budget) };
}
