// Finds the tasks that an earlier import made of a plan's items.
import type { Board } from '../../model/board.js';
import type { Entry, EntryOf, Task } from '../../model/state.js';
import type { Tally } from '../unmapped.js';
import { withoutMark } from './marks.js';
import type { Plan, PlanItem } from './plan.js';

export interface Origin {
  /** Empty for standard input. */
  path: string;
  /** Whether the file of an earlier import is still there. */
  exists(path: string): boolean;
}

export interface Matches {
  /** What stands before each key in the `imported.id` of this plan's tasks. */
  prefix: string;
  /** By the key that the plan has for it now. */
  tasks: Map<string, Task>;
  /** The tasks of this plan that it no longer has, by the key that they had. */
  gone: Map<string, Task>;
}

const SEPARATOR = '\t';

export function matchItems(board: Board, earlier: Task[], origin: Origin, plan: Plan, tally: Tally): Matches {
  const { items, identity } = plan;
  const [from, known] = earlierPlan(board, earlier, origin, plan, tally);
  const prefix = `${from}${SEPARATOR}`;
  const gone = new Map(known.map((task) => [(task.imported?.id ?? '').slice(prefix.length), task]));
  const byTitle = new Map<string, string[]>();
  const byKey = new Map<string, string[]>();
  for (const [key, task] of gone) {
    for (const title of titlesOf(board, task)) if (!byTitle.get(title)?.push(key)) byTitle.set(title, [key]);
    // A key is stored with a '+' for each time that it was used before. The latest use comes first.
    const bare = key.replace(/\++$/, '');
    byKey.set(bare, [key, ...(byKey.get(bare) ?? [])]);
  }
  const sameTitle = ({ title }: PlanItem): string[] => byTitle.get(comparable(title)) ?? [];
  const sameKey = (item: PlanItem, fits: (task: Task) => boolean): string[] =>
    (byKey.get(item.key) ?? []).filter((key) => gone.has(key) && fits(gone.get(key) as Task));
  const hasKeys = identity !== 'title';
  const rules: ((item: PlanItem) => string[])[] = [
    (item) => sameKey(item, (task) => identity === 'id' || titlesOf(board, task).includes(comparable(item.title))),
    (item) => (identity.startsWith('title') ? sameTitle(item) : []),
    (item) => sameKey(item, (task) => hasKeys && titlesOf(board, task).some((old) => isRewording(old, item.title))),
    // A key with a new title is matched only to an untouched task. A task that was worked on would hide the new work.
    (item) => sameKey(item, (task) => hasKeys && isUntouched(board, task)),
  ];
  const tasks = new Map<string, Task>();
  for (const rule of rules) {
    for (const item of items) {
      const key = tasks.has(item.key) ? undefined : rule(item).find((each) => gone.has(each));
      if (key === undefined) continue;
      tasks.set(item.key, gone.get(key) as Task);
      gone.delete(key);
    }
  }
  for (const item of items)
    if (hasKeys && !tasks.has(item.key) && sameKey(item, () => true).length > 0)
      tally.add('reused-id', item.place, `${item.name} ${item.title}`.trim());
  return { prefix, tasks, gone };
}

/** Nobody has worked on it, and only imports have defined it. */
export function isUntouched(board: Board, task: Task): boolean {
  return isAsImported(board, task) && task.generation === 0 && (task.state === 'open' || task.state === 'blocked');
}

function isAsImported(board: Board, { revision, uid }: Task): boolean {
  const { sequence, annotations } = board.entry(revision.id) as Entry;
  return annotations?.replanned !== undefined || sequence === board.entry(uid)?.sequence;
}

/**
 * Finds the earlier import of this plan, by its path. A plan counts as moved if its old file is gone and most items
 * agree.
 */
function earlierPlan(board: Board, earlier: Task[], origin: Origin, plan: Plan, tally: Tally): [string, Task[]] {
  const { path, exists } = origin;
  const plans = new Map<string, Task[]>();
  for (const task of earlier) {
    const [from = ''] = (task.imported?.id ?? '').split(SEPARATOR);
    if (!plans.get(from)?.push(task)) plans.set(from, [task]);
  }
  if (plans.has(path)) return [path, plans.get(path) as Task[]];
  const titles = new Set(plan.items.map(({ title }) => comparable(title)));
  // A tracker that has no address here may have grown by any number of issues.
  const sizeOf = plan.identity === 'id' && path === '' ? Math.min : Math.max;
  const others = [...plans].map(([from, tasks]) => {
    // The ids of a moved plan keep its first path, and the specs of its tasks tell where it has been since.
    const paths = new Set([
      from,
      ...tasks.flatMap((task) => (isAsImported(board, task) && task.definition.spec) || []),
    ]);
    const shared = tasks.filter((task) => titlesOf(board, task).some((title) => titles.has(title))).length;
    return { from, tasks, paths, shared };
  });
  others.sort((one, other) => other.shared - one.shared);
  const same =
    others.find(({ paths }) => paths.has(path)) ??
    others.find(
      ({ tasks, paths, shared }) => 2 * shared > sizeOf(tasks.length, plan.items.length) && ![...paths].some(exists),
    );
  if (same) return [same.from, same.tasks];
  for (const { from, tasks, shared } of others)
    if (2 * shared > Math.min(tasks.length, plan.items.length)) tally.add('similar-plan', 1, from);
  return [path || `input ${plans.size + 1}`, []];
}

function titlesOf(board: Board, { definition, uid }: Task): string[] {
  return [definition, (board.entry(uid) as EntryOf<'add'>).body.definition].map(({ title }) => comparable(title));
}

/**
 * Whether one title only adds a few words to the other. A replaced word makes it other work: "Add login", "Test login".
 */
function isRewording(one: string, other: string): boolean {
  const wordsOf = (title: string): Set<string> =>
    new Set(comparable(title).match(/(?!(?:an?|the)\b)(?<![\p{L}\p{N}])[\p{L}\p{N}]+/gu));
  const first = wordsOf(one);
  const second = wordsOf(other);
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared === Math.min(first.size, second.size) && 2 * shared > Math.max(first.size, second.size);
}

function comparable(title: string): string {
  return withoutMark(title).normalize().toLowerCase().replace(/\s+/g, ' ').trim();
}
