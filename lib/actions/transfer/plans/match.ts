// Finds the tasks that an earlier import made of a plan's items.
import type { Board } from '../../../model/board.js';
import type { EntryOf, Task } from '../../../model/state.js';
import type { Plan, PlanItem } from './plan.js';

export interface Matches {
  /** What stands before each key in the `imported.id` of this plan's tasks. */
  prefix: string;
  /** By the key that the plan has for it now. */
  tasks: Map<string, Task>;
  /** The tasks of this plan that it no longer has, by the key that they had. */
  gone: Map<string, Task>;
}

const SEPARATOR = '\t';

/** A plan is known by its path. One that was moved, or piped in, is known by sharing most of its titles with an earlier one. */
export function matchItems(board: Board, earlier: Task[], path: string, { items, identity }: Plan): Matches {
  const titlesOf = (task: Task): string[] =>
    [task.definition, (board.entry(task.uid) as EntryOf<'add'>).body.definition].map(({ title }) => comparable(title));
  const plans = new Map<string, Task[]>();
  for (const task of earlier) {
    const [from = ''] = (task.imported?.id ?? '').split(SEPARATOR);
    if (!plans.get(from)?.push(task)) plans.set(from, [task]);
  }
  const titles = new Set(items.map(({ title }) => comparable(title)));
  const isSame = (tasks: Task[]): boolean =>
    2 * tasks.filter((task) => titlesOf(task).some((title) => titles.has(title))).length >
    Math.min(tasks.length, items.length);
  const [from, known] = plans.has(path)
    ? [path, plans.get(path) as Task[]]
    : ([...plans].find(([, tasks]) => isSame(tasks)) ?? [path || unnamed(plans), []]);
  const prefix = `${from}${SEPARATOR}`;

  const gone = new Map(known.map((task) => [(task.imported?.id ?? '').slice(prefix.length), task]));
  const byTitle = new Map<string, string[]>();
  for (const [key, task] of gone)
    for (const title of titlesOf(task)) byTitle.set(title, [...(byTitle.get(title) ?? []), key]);
  const tasks = new Map<string, Task>();
  const sameTitle = ({ title }: PlanItem): string[] => byTitle.get(comparable(title)) ?? [];
  const rules: ((item: PlanItem) => string[])[] = [
    (item) => sameTitle(item).filter((key) => key === item.key),
    (item) => (identity === 'key' ? [] : sameTitle(item)),
    (item) => (identity === 'title' ? [] : [item.key]),
  ];
  for (const rule of rules) {
    for (const item of items) {
      const key = tasks.has(item.key) ? undefined : rule(item).find((each) => gone.has(each));
      if (key === undefined) continue;
      tasks.set(item.key, gone.get(key) as Task);
      gone.delete(key);
    }
  }
  return { prefix, tasks, gone };
}

function unnamed(plans: Map<string, Task[]>): string {
  return `input ${plans.size + 1}`;
}

function comparable(title: string): string {
  return title.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
}
