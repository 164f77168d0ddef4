// What an import of a plan writes: its new items, and the changes to those that nobody has touched.
import { addSteps, type IncomingTask } from '../../actions/tasks/bulk.js';
import { BLANK_DEFINITION } from '../../actions/tasks/definition.js';
import type { Definition, UpdatedTask } from '../../generated/types.js';
import type { Step } from '../../ledger/compose.js';
import type { Board } from '../../model/board.js';
import { isGoal } from '../../model/goals.js';
import { hasEnded, type Task } from '../../model/state.js';
import { digestOf } from '../../signing/canonical.js';
import { type Changes, newNotes } from '../changes.js';
import type { Tally } from '../unmapped.js';
import { coveredItems } from './covered.js';
import { editOf } from './edit.js';
import { goalChanges } from './goal.js';
import { linkItems } from './link.js';
import { isUntouched, matchItems, type Origin } from './match.js';
import { namer } from './names.js';
import type { Plan, PlanItem } from './plan.js';

export interface Source extends Origin {
  format: string;
  time: string;
  /** What every task gets. */
  shared: Partial<Definition>;
}

const GOAL_KEY = '(goal)';

export function changesOf(board: Board, size: number, plan: Plan, source: Source, tally: Tally): Changes {
  const { format, path, time, shared } = source;
  const earlier = [...board.allTasks()].filter(
    ({ imported, position }) => imported?.source === format && position <= size,
  );
  const {
    prefix,
    tasks: matched,
    gone,
  } = matchItems(
    board,
    earlier.filter((task) => !isGoal(task)),
    source,
    plan,
    tally,
  );
  const goals = earlier
    .filter(isGoal)
    .filter(({ imported }) => imported?.id.startsWith(prefix + GOAL_KEY))
    .sort((one, other) => one.position - other.position);
  const isOlder = ({ position }: Task): boolean => position < (goals[0]?.position ?? Number.POSITIVE_INFINITY);
  const older = plan.goal ? [...matched.values(), ...gone.values()].filter(isOlder) : [];
  const covered = coveredItems(
    plan.items.filter(({ key }) => !matched.has(key)),
    older,
  );
  const uncovered = plan.items.filter(({ key }) => !covered.has(key));
  const items = linkItems(structuredClone(uncovered), (key) => gone.has(key) || covered.has(key), tally);
  const used = new Set(earlier.map(({ imported }) => imported?.id));
  const ids = new Map<string, string>();
  for (const [key, { imported }] of [...gone, ...covered, ...matched]) ids.set(key, imported?.id as string);
  const fresh = items.filter(({ key }) => !matched.has(key));
  const newId = (key: string): string => {
    let id = prefix + key;
    while (used.has(id)) id += '+';
    used.add(id);
    return id;
  };
  for (const { key } of fresh) ids.set(key, newId(key));
  const nameOf = namer(board, size, fresh, matched.size === 0 ? path : '', tally);
  const situation = {
    earlier: goals.at(-1),
    fresh,
    newId: () => newId(GOAL_KEY),
    newName: () =>
      nameOf({
        name: '',
        title: plan.goal?.title.replace(/^(plan|prd|tasks):/i, '') ?? '',
        place: { file: path, line: 1 },
      }),
  };
  const goal = plan.goal && goalChanges(board, plan.goal, situation, source, tally);
  const definitionOf = ({ title, body, priority = 2, labels, after, parent }: PlanItem): Definition => ({
    ...BLANK_DEFINITION,
    ...shared,
    title,
    body,
    priority,
    labels,
    after: [...new Set(after.map(({ key }) => ids.get(key) as string))],
    parent: parent === undefined ? (goal?.id ?? null) : (ids.get(parent) as string),
  });
  const tasks = fresh.map((item): IncomingTask => {
    const { key, state, reason = null, createdAt = time, notes = [] } = item;
    const imported = { source: format, id: ids.get(key) as string, state, createdAt, reason };
    return { name: nameOf(item), definition: definitionOf(item), imported, notes };
  });

  const known = new Map(earlier.map(({ imported, uid }) => [imported?.id as string, uid]));
  const added = [...(goal?.added ? [goal.added] : []), ...tasks];
  const steps = addSteps(added, known);
  const addedAt = new Map<string, number>();
  let index = 0;
  for (const { imported, notes } of added) {
    addedAt.set(imported.id, index);
    index += 1 + notes.length;
  }
  const unlinks: Step[] = [];
  const edits: Step[] = [];
  const updates: UpdatedTask[] = [];
  let notes = tasks.reduce((sum, task) => sum + task.notes.length, 0);
  for (const item of items.filter(({ key }) => matched.has(key))) {
    const task = matched.get(item.key) as Task;
    const later = newNotes(board, task.uid, item.notes ?? [], size);
    steps.push(...later);
    notes += later.length;
    const { after, parent, ...fields } = definitionOf(item);
    const wanted = (uids: string[]): Definition => {
      const uidOf = (id: string): string => known.get(id) ?? uids[addedAt.get(id) as number] ?? id;
      const commands = shared.commands ?? task.definition.commands;
      return {
        ...fields,
        commands,
        spec: fields.spec ?? task.definition.spec,
        after: after.map(uidOf),
        parent: parent && uidOf(parent),
      };
    };
    // A changed state is not reported if the task has ended both here and in the plan. Nor are an ended task's links.
    if (item.state !== task.imported?.state && !(hasEnded(task) && hasEnded(item)))
      tally.add('changed-state', item.place, task.name);
    const { title, body } = task.definition;
    if (
      hasEnded(task) ? item.title === title && item.body === body : digestOf(wanted([])) === digestOf(task.definition)
    )
      continue;
    // An older task's body may hold items that are covered by it, and would lose them.
    if (covered.size > 0 && isOlder(task)) continue;
    if (!isUntouched(board, task)) {
      tally.add('changed', item.place, task.name);
      continue;
    }
    updates.push({ task: task.name, title: item.title, formerTitle: title });
    // Dropped links are removed before any is added, or reversing two tasks' order would pass through a cycle.
    const staying = task.definition.after.filter((uid) => wanted([]).after.includes(uid));
    if (staying.length < task.definition.after.length)
      unlinks.push(editOf(task, () => ({ ...task.definition, after: staying })));
    edits.push(editOf(task, wanted));
  }
  for (const task of gone.values())
    if (!hasEnded(task) && plan.identity !== 'id' && !(covered.size > 0 && isOlder(task)))
      tally.add('gone', { file: path, line: 1 }, task.name);
  return {
    tasks,
    goal: goal?.summary,
    known,
    updates,
    notes,
    existing: matched.size + covered.size,
    earlier: [...matched.values(), ...gone.values()],
    steps: [...steps, ...unlinks, ...edits, ...(goal?.steps ?? [])],
  };
}
