import type { IndexedTask } from '../shapes.js';

/** Gives the function that lists a task's children, their children, and so on. */
export function descendantsIn(index: IndexedTask[]): (task: IndexedTask) => IndexedTask[] {
  const children = new Map<string | null, IndexedTask[]>();
  for (const task of index) if (!children.get(task.parent)?.push(task)) children.set(task.parent, [task]);
  return (task) => {
    const below = [...(children.get(task.row.uid) ?? [])];
    for (const each of below) for (const child of children.get(each.row.uid) ?? []) below.push(child);
    return below;
  };
}
