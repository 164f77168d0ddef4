// What a person is told of the caps on cost.
import type { CostPlan } from '../generated/types.js';
import { dollars, lines, printable } from './text.js';

export interface PricedAgent {
  name: string;
  role: string;
  /** Zero if it reports no cost, and null while nothing is known. */
  expectedUsd: number | null;
  /** Its program ends by itself when it has spent what it was granted. */
  takesBudget: boolean;
}

/** What a start of the agent is expected to cost, and how it could still take a run past its cap. */
export function overshootText({ name, role, expectedUsd, takesBudget }: PricedAgent): string {
  if (expectedUsd === 0) return unpricedText(name);
  const expected =
    expectedUsd === null
      ? `what ${name} costs as a ${role} is not known yet`
      : `${name} is expected to cost up to ${dollars(expectedUsd)} a start as a ${role}`;
  const excess = takesBudget ? 'by one model request' : 'by whatever it spends beyond its grant';
  return `${expected}; each start can overshoot ${excess}`;
}

export function unpricedText(name: string): string {
  return `${name} reports no cost, so no cap on cost bounds it`;
}

export function costQuestion(costUsd: number, capUsd: number, isSplit: boolean): string {
  return `${isSplit ? 'The whole task, with its parts,' : 'It'} has cost ${dollars(costUsd)}, and the cap for a task is ${dollars(capUsd)}. An answer lets it spend that much again.`;
}

/** Empty if a dry run has nothing to say of cost. */
export function costPlanText({ expectedUsd, reachesCap, notes }: CostPlan): string {
  return lines(
    expectedUsd !== null && `Going by earlier runs, this would cost about ${dollars(expectedUsd)}.`,
    reachesCap && 'The rest of --max-cost would not cover another start.',
    notes.length > 0 && 'Under the cap on cost:',
    ...notes.map((note) => `  ${printable(note)}`),
  );
}
