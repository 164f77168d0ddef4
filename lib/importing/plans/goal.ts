// The goal that an imported plan's tasks stand under. It carries the plan's prose to every agent.
import { basename } from 'node:path';
import { acceptanceStatement } from '../../actions/tasks/acceptance.js';
import type { IncomingTask } from '../../actions/tasks/bulk.js';
import { BLANK_DEFINITION } from '../../actions/tasks/definition.js';
import type { ImportedGoal } from '../../generated/types.js';
import type { Step } from '../../ledger/compose.js';
import { LIMITS } from '../../limits.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import type { Goal } from '../../model/goals.js';
import { hasEnded } from '../../model/state.js';
import type { Tally } from '../unmapped.js';
import { editOf } from './edit.js';
import { isUntouched } from './match.js';
import type { Passage, PlanGoal, PlanItem } from './plan.js';
import type { Source } from './steps.js';

export interface GoalChanges {
  /** The `imported.id` of the goal that new tasks join. */
  id: string;
  added?: IncomingTask;
  steps: Step[];
  summary: ImportedGoal;
}

const CUT = '(The rest of the plan was too long to keep here.)';

/** Keeps whole paragraphs for as long as they fit, and counts where each file was cut. */
export function withinLimit(context: Passage[], tally: Tally): Passage[] {
  let room = LIMITS.context - CUT.length;
  const count = context.findIndex(({ text }) => {
    room -= Buffer.byteLength(text) + 2;
    return room < 0;
  });
  if (count < 0) return context;
  const cut = context.slice(count);
  for (const [index, { place }] of cut.entries())
    if (place.file !== cut[index - 1]?.place.file)
      tally.add('context-cut', place, `${basename(place.file)} from line ${place.line}`);
  return [...context.slice(0, count), { place: (cut[0] as Passage).place, text: CUT }];
}

export function contextOf({ context }: PlanGoal): string {
  return context.map(({ text }) => text).join('\n\n');
}

interface Situation {
  /** The latest goal of this plan. */
  earlier: Goal | undefined;
  /** The items that are new. */
  fresh: PlanItem[];
  newId(): string;
  newName(): string | null;
}

/** A goal that has ended stays so. Work that is added to its plan later gets a goal of its own. */
export function goalChanges(
  board: Board,
  goal: PlanGoal,
  { earlier, fresh, newId, newName }: Situation,
  { format, time, shared }: Source,
  tally: Tally,
): GoalChanges | undefined {
  const { title } = goal;
  const body = contextOf(goal);
  const acceptance = goal.acceptance.map(({ text }) => text);
  const summary = {
    title,
    contextBytes: Buffer.byteLength(body),
    acceptance: acceptance.length,
    files: [...new Set(goal.context.map(({ place }) => basename(place.file)))],
  };
  if (earlier && (!hasEnded(earlier) || fresh.every(hasEnded))) {
    const steps = hasEnded(earlier) ? [] : updatesOf(board, earlier, { title, body, acceptance }, tally);
    const change = steps.length > 0 ? 'updated' : 'none';
    return { id: earlier.imported?.id as string, steps, summary: { task: earlier.name, ...summary, change } };
  }
  if (fresh.length === 0) return undefined;
  const id = newId();
  const name = newName();
  // A goal whose tasks have all ended is not checked, as nothing was built here.
  const state = fresh.every(hasEnded) ? 'done' : 'open';
  const added: IncomingTask = {
    name,
    definition: { ...BLANK_DEFINITION, title, body, spec: shared.spec ?? null },
    imported: { source: format, id, state, createdAt: time, reason: null },
    notes: [],
    ...annotate({ goal: { acceptance } }),
  };
  return { id, added, steps: [], summary: { task: name ?? title, ...summary, change: 'added' } };
}

function updatesOf(
  board: Board,
  goal: Goal,
  { title, body, acceptance }: { title: string; body: string; acceptance: string[] },
  tally: Tally,
): Step[] {
  const steps: Step[] = [];
  if (title !== goal.definition.title || body !== goal.definition.body)
    steps.push(editOf(goal, () => ({ ...goal.definition, title, body })));
  if (JSON.stringify(acceptance) !== JSON.stringify(goal.goal.acceptance))
    steps.push(acceptanceStatement(goal.uid, acceptance));
  if (steps.length === 0 || isUntouched(board, goal)) return steps;
  tally.add('changed', 1, goal.name);
  return [];
}
