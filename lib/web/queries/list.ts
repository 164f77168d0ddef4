// One page of the tasks that pass some filters.
import type { Group, IndexedTask, Listing, ListQuery } from '../shapes.js';
import { descendantsIn } from './family.js';
import { excerptFor, hasTerms, termsNotIn, termsOf } from './search.js';

export const PAGE_ROWS = 100;

/** In the order in which they are listed. */
export const GROUPS: Record<Group, string> = {
  needs: 'Needs you',
  running: 'Running',
  landing: 'To land',
  ready: 'Ready',
  later: 'Not ready',
  blocked: 'Blocked',
  done: 'Done',
  abandoned: 'Abandoned',
};

export function listTasks(index: IndexedTask[], query: ListQuery): Listing {
  const { group, label, agent, under } = query;
  const terms = termsOf(query.search);
  const top = index.find(({ row }) => row.name === under);
  const family = under ? new Set(top ? descendantsIn(index)(top) : []) : undefined;
  const passing = index.filter(
    (task) =>
      (!family || family.has(task)) &&
      (!label || task.row.labels.includes(label)) &&
      (!agent || task.agents.includes(agent)) &&
      (terms.length === 0 || hasTerms(task, terms)),
  );
  const counts = Object.fromEntries(Object.keys(GROUPS).map((name) => [name, 0])) as Listing['counts'];
  for (const { row } of passing) counts[row.group]++;
  const found = bestFirst(group ? passing.filter(({ row }) => row.group === group) : passing, terms);
  const lastPage = Math.max(1, Math.ceil(found.length / PAGE_ROWS));
  const page = Math.min(Math.max(1, Math.trunc(Number(query.page)) || 1), lastPage);
  const offset = (page - 1) * PAGE_ROWS;
  const distinct = (values: string[]): string[] => [...new Set(values)].sort();
  return {
    rows: found
      .slice(offset, offset + PAGE_ROWS)
      .map((task) => ({ ...task.row, detail: excerptFor(task, terms) ?? task.row.detail })),
    total: found.length,
    offset,
    counts,
    labels: distinct(index.flatMap(({ row }) => row.labels)),
    agents: distinct(index.flatMap(({ agents }) => agents)),
  };
}

/** The more of the words that a task has in its name or title, the earlier it comes. */
function bestFirst(tasks: IndexedTask[], terms: RegExp[]): IndexedTask[] {
  if (terms.length === 0) return tasks;
  return tasks
    .map((task) => ({ task, missing: termsNotIn(task.row, terms).length }))
    .sort((one, other) => one.missing - other.missing)
    .map(({ task }) => task);
}
