// How much of `--max-task-cost` a task has used. It is read from the ledger, so it holds over all runs and machines.
import { roundCost } from './cost.js';
import type { Entry } from './state.js';

/** What the task has cost since a person last let it go on past this cap. An answer to any other question resets nothing. */
export function costTowards(capUsd: number, history: Entry[]): number {
  let costUsd = 0;
  let wasAsked = false;
  for (const { type, annotations } of history) {
    costUsd = roundCost(costUsd + (annotations?.usage?.costUsd ?? 0));
    if (type === 'block') wasAsked = annotations?.stuck !== undefined && costUsd >= capUsd;
    if (type === 'reopen' && wasAsked) costUsd = 0;
    if (type === 'reopen') wasAsked = false;
  }
  return costUsd;
}
