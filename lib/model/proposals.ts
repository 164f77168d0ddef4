// What agents have proposed, and no person has accepted yet.
import type { Board } from './board.js';
import { stageOf } from './stage.js';
import type { Entry, Task, TaskSummary } from './state.js';

const TAKES_UP = new Set<Entry['type']>(['reopen', 'claim', 'recover']);

/** What a person is asked about. The tasks of a proposed goal, like the parts of a proposed task, go with it. */
export function proposals(board: Board): TaskSummary[] {
  const proposed = [...board.queue('blocked')].filter(({ stage }) => stage === 'proposed');
  const uids = new Set(proposed.map(({ uid }) => uid));
  return proposed.filter(({ parent }) => parent === null || !uids.has(parent));
}

/** Also true of a proposal that was rejected, withdrawn or blocked anew, and so has lost its stage. */
export function awaitsAcceptance(board: Board, task: Task): boolean {
  if (!task.wasProposed) return false;
  return stageOf(task) === 'proposed' || !board.effectiveHistory(task.uid).some(({ type }) => TAKES_UP.has(type));
}

/** A proposal is accepted by reopening it, which says nothing to its worker. */
export function isAcceptance(entry: Entry, [added]: Entry[]): boolean {
  return (
    entry.type === 'reopen' && added?.annotations?.proposed !== undefined && entry.preconditions.ownership === added.id
  );
}
