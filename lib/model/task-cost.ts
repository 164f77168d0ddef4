// How much of `--max-task-cost` a task has used. It is read from the ledger, so it holds over all runs and machines.
import type { Board } from './board.js';
import { roundCost, sumOfCosts } from './cost.js';
import { familyOf } from './parts.js';
import type { Entry, Task } from './state.js';

export interface TaskCap {
  /** The tasks that share the cap. Splitting a task gives it no more money. */
  family: string[];
  /** What they may still cost before a person is asked. */
  leftUsd: number;
}

export interface CapUse extends TaskCap {
  totalUsd: number;
  /** The one of them on which a person has been asked. The answer holds for all. */
  askedOn: Task | undefined;
}

export function capUseOf(board: Board, task: Task, capUsd: number): CapUse {
  const family = Number.isFinite(capUsd) ? familyOf(board, task) : [];
  const history = family
    .flatMap(({ uid }) => board.effectiveHistory(uid))
    .sort((one, other) => one.position - other.position);
  const { costUsd, asked } = costTowards(capUsd, history);
  return {
    family: family.map(({ uid }) => uid),
    leftUsd: roundCost(capUsd - costUsd),
    totalUsd: sumOfCosts(family.map((each) => each.costUsd)) ?? 0,
    askedOn: family.find(({ uid, block }) => block && asked.has(uid)),
  };
}

/** The cost since a person last let the work go on past this cap. An answer to any other question resets nothing. */
export function costTowards(capUsd: number, history: Entry[]): { costUsd: number; asked: Set<Entry['subject']> } {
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
  return { costUsd, asked };
}
