// What agents have reported that their work cost, in US dollars.
import type { Board } from './board.js';
import type { Entry, EntryOf, Task } from './state.js';

/** Sums are rounded to a millionth of a dollar, so that 0.1 and 0.2 make 0.3. */
const STEPS_PER_DOLLAR = 1e6;

export function roundCost(costUsd: number): number {
  return Math.round(costUsd * STEPS_PER_DOLLAR) / STEPS_PER_DOLLAR;
}

/** Null if none of the costs is known. */
export function sumOfCosts(costs: (number | null | undefined)[]): number | null {
  const known = costs.filter((cost) => typeof cost === 'number');
  return known.length > 0 ? roundCost(known.reduce((sum, cost) => sum + cost)) : null;
}

/** The cost of a task together with all the tasks below it. */
export function costOf(board: Board, task: Pick<Task, 'costUsd' | 'children'>): number | null {
  const costs = [task.costUsd];
  const below = [...task.children];
  for (const uid of below) {
    const part = board.requireTask(uid);
    costs.push(part.costUsd);
    for (const child of part.children) below.push(child);
  }
  return sumOfCosts(costs);
}

/** Whether an entry is a note for readers. The record of an agent's usage is stored as a note, but shown as an attempt. */
export function isWrittenNote(entry: Entry): entry is EntryOf<'note'> {
  return entry.type === 'note' && !entry.annotations?.usage && !entry.annotations?.goal && !entry.annotations?.heard;
}
