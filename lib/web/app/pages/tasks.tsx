// Every task, with filters and the search.
import type { VNode } from 'preact';
import { plural } from '../../../views/text.js';
import { GROUPS, PAGE_ROWS } from '../../queries/list.js';
import type { Group, Listing, ListQuery } from '../../shapes.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { RowList } from '../parts/rows.js';
import { boot } from '../state/boot.js';
import { go, href, type Route } from '../state/route.js';
import { useData } from '../state/use-data.js';
import { useLatest } from '../state/use-latest.js';

export function TasksPage({ query }: Route): VNode {
  const loading = useData('tasks', query);
  return (
    <Loaded loading={useLatest(loading)} what="the tasks" isPage>
      {(listing) => <Tasks listing={listing} query={query} isCurrent={loading.data !== undefined} />}
    </Loaded>
  );
}

function Tasks({ listing, query, isCurrent }: { listing: Listing; query: ListQuery; isCurrent: boolean }): VNode {
  const { rows, total, offset, counts, labels, agents } = listing;
  const withQuery = (change: ListQuery): string => href('tasks', '', { ...query, page: undefined, ...change });
  const groups = Object.entries(GROUPS) as [Group, string][];
  const all = groups.reduce((sum, [group]) => sum + counts[group], 0);
  const page = offset / PAGE_ROWS + 1;
  const tab = (group: Group | undefined, label: string, count: number): VNode => (
    <a key={label} href={withQuery({ group })} aria-current={group === query.group ? 'true' : undefined}>
      {label}
      <span class="count">{count.toLocaleString('en')}</span>
    </a>
  );
  const filters = [
    <Filter key="label" name="Label" values={labels} value={query.label} to={(label) => withQuery({ label })} />,
    <Filter key="agent" name="Agent" values={agents} value={query.agent} to={(agent) => withQuery({ agent })} />,
  ];
  const under = query.under && (
    <p>
      Only the parts of <a href={href('task', query.under)}>{query.under}</a>.{' '}
      <a href={withQuery({ under: undefined })}>Show all tasks</a>
    </p>
  );
  const title = query.search ? `Search for ${query.search}` : (GROUPS[query.group as Group] ?? 'Tasks');
  return (
    <Page title="Tasks" tab={title} beside={filters} below={under}>
      <nav class="tabs" aria-label="Lists">
        {tab(undefined, 'All', all)}
        {groups.map(([group, label]) => tab(group, label, counts[group]))}
      </nav>
      <LeftOut />
      <div class="panel listing" aria-busy={!isCurrent}>
        <RowList key={JSON.stringify([query, isCurrent])} rows={rows} />
        {total === 0 && (
          <p class="empty">{query.search ? 'No task has all of these words.' : 'No task is in this list.'}</p>
        )}
      </div>
      <div class="buttons">
        <p class="muted" role="status">
          {total > rows.length && `${offset + 1} to ${offset + rows.length} of `}
          {plural(total, 'task')}
        </p>
        <span class="extra" />
        {page > 1 && (
          <a class="button" href={withQuery({ page: String(page - 1) })}>
            Previous
          </a>
        )}
        {offset + rows.length < total && (
          <a class="button" href={withQuery({ page: String(page + 1) })}>
            Next
          </a>
        )}
      </div>
    </Page>
  );
}

interface FilterProps {
  name: string;
  values: string[];
  value: string | undefined;
  to(value: string): string;
}

function Filter({ name, values, value = '', to }: FilterProps): VNode | null {
  if (values.length === 0 && !value) return null;
  return (
    <select
      class="filter"
      aria-label={name}
      value={value}
      onChange={({ currentTarget }) => go(to(currentTarget.value))}
    >
      <option value="">Any {name.toLowerCase()}</option>
      {[...new Set([...values, value])].filter(Boolean).map((each) => (
        <option key={each} value={each}>
          {each}
        </option>
      ))}
    </select>
  );
}

function LeftOut(): VNode | null {
  if (boot.kind !== 'export' || boot.tasks.length === boot.morning.taskCount) return null;
  const { tasks, index, morning } = boot;
  const reach =
    index.length < morning.taskCount ? `the titles of ${index.length - tasks.length} of them` : 'their titles';
  return (
    <p class="muted">
      This file leaves out {plural(morning.taskCount - tasks.length, 'task')}, and has only {reach}. For all, run{' '}
      <code>git handoff board --html FILE --limit 0</code>.
    </p>
  );
}
