// How much of `--max-task-cost` a task has used. It is read from the ledger, so it holds over all runs and machines.
import type { Board } from './board.js';
import { roundCost, sumOfCosts } from './cost.js';
import { familyOf } from './parts.js';
import type { Entry, Task } from './state.js';

export interface CapUse {
  /** The tasks that share the cap. Splitting a task gives it no more money. */
  family: string[];
  /** What they have cost in all, and what of that counts towards the cap. */
  totalUsd: number;
  countedUsd: number;
}

export function capUseOf(board: Board, task: Task, capUsd: number): CapUse {
  const family = Number.isFinite(capUsd) ? familyOf(board, task) : [];
  const history = family.flatMap(({ uid }) => board.effectiveHistory(uid));
  return {
    family: family.map(({ uid }) => uid),
    totalUsd: sumOfCosts(family.map(({ costUsd }) => costUsd)) ?? 0,
    countedUsd: costTowards(
      capUsd,
      history.sort((one, other) => one.position - other.position),
    ),
  };
}

/** The cost since a person last let the work go on past this cap. An answer to any other question resets nothing. */
export function costTowards(capUsd: number, history: Entry[]): number {
  let costUsd = 0;
  const asked = new Set<Entry['subject']>();
  for (const { type, subject, annotations } of history) {
    costUsd = roundCost(costUsd + (annotations?.usage?.costUsd ?? 0));
    if (type === 'block' && annotations?.stuck && costUsd >= capUsd) asked.add(subject);
    else if (type === 'block') asked.delete(subject);
    if (type === 'reopen' && asked.has(subject)) {
      costUsd = 0;
      asked.clear();
    }
  }
  return costUsd;
}
