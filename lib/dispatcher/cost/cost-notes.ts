// What a run says of its caps on cost before it starts.
import { overshootText } from '../../views/cost-text.js';
import type { Run } from '../job.js';

/** A line for each agent, or none if the run has no cap on cost. */
export async function costNotes({ roster, settings }: Pick<Run, 'roster' | 'settings'>): Promise<string[]> {
  if (!hasCostCap(settings)) return [];
  const notes = new Set<string>();
  for (const { name, role, runner } of roster.members) {
    const { takesBudget = false } = await runner.loadDriver();
    notes.add(overshootText({ name, role, takesBudget, expectedUsd: roster.spending.expectedOf(role, name) }));
  }
  return [...notes];
}

export function hasCostCap({ maxCostUsd, maxTaskCostUsd }: Run['settings']): boolean {
  return Number.isFinite(Math.min(maxCostUsd, maxTaskCostUsd));
}
