// Settles which links a plan's items get, and the order in which they are added.
import type { Tally } from '../unmapped.js';
import { faultIn, type Link, type PlanItem } from './plan.js';

type Edge = Link & { from: string; isChild?: boolean; isInherited?: boolean };

/** Returns the items with each after those that it names. `isKnown` tells a key that only an earlier import has. */
export function linkItems(items: PlanItem[], isKnown: (key: string) => boolean, tally: Tally): PlanItem[] {
  const byKey = new Map(items.map((item) => [item.key, item]));
  const exists = (item: PlanItem, key: string): boolean => {
    if (!byKey.has(key) && !isKnown(key)) tally.add('missing-target', item.place, `${labelOf(item)} on ${key}`);
    return byKey.has(key) || isKnown(key);
  };
  const edges = new Map(items.map(({ key }) => [key, [] as Edge[]]));
  for (const item of items) {
    const outside = item.after.find(({ key, isUnfinished }) => isUnfinished && !byKey.has(key) && !isKnown(key));
    if (outside && item.state === 'open') {
      tally.add('outside-blocker', item.place, labelOf(item));
      item.state = 'blocked';
      item.reason = `it waits for ${outside.key}, which was not imported`;
    }
    if (item.parent !== undefined && !exists(item, item.parent)) item.parent = undefined;
    edges
      .get(item.key)
      ?.push(...item.after.filter(({ key }) => exists(item, key)).map((link) => ({ ...link, from: item.key })));
    if (item.parent !== undefined) edges.get(item.parent)?.push({ from: item.parent, key: item.key, isChild: true });
  }
  breakCycles(edges, byKey, tally);
  // A subtask waits for whatever its parents wait for.
  const awaitedBy = (key: string): Edge[] =>
    edges.get(key)?.filter(({ isChild, isInherited }) => !isChild && !isInherited) ?? [];
  for (const { key, parent, state } of items) {
    for (let above = state === 'done' ? undefined : parent; above !== undefined; above = byKey.get(above)?.parent)
      for (const { key: other } of awaitedBy(above))
        if (byKey.get(other)?.state !== 'done' && byKey.get(other)?.parent !== above)
          edges.get(key)?.push({ from: key, key: other, isGuess: true, isInherited: true });
  }
  breakCycles(edges, byKey, tally);
  for (const item of items) {
    const keys = (edges.get(item.key) as Edge[]).filter(({ isChild }) => !isChild).map(({ key }) => key);
    item.after = [...new Set(keys)].map((key) => ({ key }));
  }
  const named = (key: string): string[] => {
    const { after, parent } = byKey.get(key) as PlanItem;
    return [...(parent === undefined ? [] : [parent]), ...after.map((link) => link.key)].filter((other) =>
      byKey.has(other),
    );
  };
  return [...targetsFirst([...byKey.keys()], named)].map((key) => byKey.get(key) as PlanItem);
}

function labelOf({ name, title }: PlanItem): string {
  return name || title;
}

/** Each key after those that it names, as far as that can be, so that few links need an edit of their own. */
export function targetsFirst(keys: string[], named: (key: string) => string[]): Set<string> {
  const order = new Set<string>();
  const opened = new Set<string>();
  // A stack of our own, since a chain may be as long as the file.
  const stack = keys.toReversed();
  for (let key = stack.pop(); key !== undefined; key = stack.pop()) {
    if (opened.has(key)) order.add(key);
    else stack.push(key, ...named(key).filter((other) => !opened.has(other) && other !== key));
    opened.add(key);
  }
  return order;
}

/**
 * Breaks each cycle by dropping a guessed link. A cycle that the file itself states is refused, for the user to mend.
 */
function breakCycles(edges: Map<string, Edge[]>, byKey: Map<string, PlanItem>, tally: Tally): void {
  const cleared = new Set<string>();
  for (let cycle = findCycle(edges, cleared); cycle; cycle = findCycle(edges, cleared)) {
    const guess = cycle.findLast(({ isInherited }) => isInherited) ?? cycle.findLast(({ isGuess }) => isGuess);
    const itemOf = ({ from }: Edge): PlanItem => byKey.get(from) as PlanItem;
    const names = cycle.map((edge) => labelOf(itemOf(edge)));
    if (!guess) {
      const { place } = itemOf(cycle.findLast(({ isChild }) => !isChild) ?? (cycle[0] as Edge));
      const shown = names.length > 12 ? [...names.slice(0, 6), '…', ...names.slice(-6)] : names;
      throw faultIn(place, 'dependency-cycle', `these wait for each other: ${[...shown, names[0]].join(' → ')}`);
    }
    if (!guess.isInherited)
      tally.add(
        'cycle',
        itemOf(guess).place,
        `${labelOf(itemOf(guess))} on ${labelOf(byKey.get(guess.key) as PlanItem)}`,
      );
    edges.set(
      guess.from,
      (edges.get(guess.from) as Edge[]).filter((edge) => edge !== guess),
    );
  }
}

/** `cleared` gathers the keys that lead to no cycle, so that no search goes over them twice. */
function findCycle(edges: Map<string, Edge[]>, cleared: Set<string>): Edge[] | undefined {
  for (const start of edges.keys()) {
    const path = cleared.has(start) ? [] : [{ key: start, next: 0 }];
    const depths = new Map([[start, 0]]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const edge = edges.get(top.key)?.[top.next++];
      if (!edge) cleared.add((path.pop() as typeof top).key);
      else if (cleared.has(edge.key)) continue;
      else if (depths.has(edge.key))
        return path.slice(depths.get(edge.key)).map(({ key, next }) => edges.get(key)?.[next - 1] as Edge);
      else depths.set(edge.key, path.push({ key: edge.key, next: 0 }) - 1);
    }
  }
  return undefined;
}
