// The part of the dependency graph that belongs to one goal.
import type { Graph, IndexedTask } from '../shapes.js';
import { descendantsIn } from './family.js';
import { termsNotIn, termsOf } from './search.js';

/** More boxes than these could not be read. */
const MOST_NODES = 80;

type Neighbours = (task: IndexedTask) => IndexedTask[];

/**
 * The graph of the goal that `task` is, or is part of. A task outside any goal is drawn with all that it is linked to.
 * Where there are too many, those that `find` names come first, with their neighbours, and ended ones last.
 */
export function graphAround(index: IndexedTask[], task: IndexedTask, find?: string): Graph {
  const byUid = new Map(index.map((each) => [each.row.uid, each]));
  const descendantsOf = descendantsIn(index);
  const neighboursOf = neighboursIn(index, byUid);
  const isWhole = task.isGoal || descendantsOf(task).length > 0;
  const goal = isWhole ? task : byUid.get(task.parent ?? '');
  const members = new Set(goal ? descendantsOf(goal) : linkedTo(task, neighboursOf));
  const terms = termsOf(find);
  const isFound = (each: IndexedTask): boolean =>
    terms.length > 0 ? termsNotIn(each.row, terms).length === 0 : each === task;
  const ordered = goal ? index.filter((each) => members.has(each)) : [...members];
  const awaited = ordered.flatMap(({ after }) => after.flatMap((uid) => byUid.get(uid) ?? []));
  const all = new Set([...ordered, ...awaited]);
  const found = ordered.filter(isFound);
  const first = [...found, ...found.flatMap(neighboursOf).filter((each) => all.has(each))];
  const drawn = [...new Set([...(all.size > MOST_NODES ? first : []), ...all])].slice(0, MOST_NODES);
  const uids = new Set(drawn.map(({ row }) => row.uid));
  return {
    subject: (goal ?? task).row,
    nodes: drawn.map((each) => ({ row: each.row, isFound: isFound(each), isOutside: !members.has(each) })),
    edges: drawn
      .flatMap(({ row, after, parent }) => [
        ...after.map((from) => ({ from, to: row.uid, isPart: false })),
        ...(parent ? [{ from: row.uid, to: parent, isPart: true }] : []),
      ])
      .filter(({ from, to }) => uids.has(from) && uids.has(to)),
    total: all.size,
  };
}

function neighboursIn(index: IndexedTask[], byUid: Map<string, IndexedTask>): Neighbours {
  const dependents = new Map<string, IndexedTask[]>();
  for (const task of index)
    for (const uid of task.after) if (!dependents.get(uid)?.push(task)) dependents.set(uid, [task]);
  return ({ row, after }) => [...after.flatMap((uid) => byUid.get(uid) ?? []), ...(dependents.get(row.uid) ?? [])];
}

/** The nearest come first. */
function linkedTo(task: IndexedTask, neighboursOf: Neighbours): Set<IndexedTask> {
  const linked = new Set([task]);
  for (const each of linked) for (const neighbour of neighboursOf(each)) linked.add(neighbour);
  return linked;
}
