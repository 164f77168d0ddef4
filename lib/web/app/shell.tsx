// The bar, the view that the address names, and the foot.
import type { VNode } from 'preact';
import { GoalsPage } from './pages/goals.js';
import { GraphPage } from './pages/graph.js';
import { MorningPage } from './pages/morning.js';
import { ReportPage } from './pages/report.js';
import { ReviewPage } from './pages/review.js';
import { SignaturesPage } from './pages/signatures.js';
import { TaskPage } from './pages/task.js';
import { TasksPage } from './pages/tasks.js';
import { Page } from './parts/page.js';
import { Outage, Presence } from './parts/presence.js';
import { SearchBox } from './parts/search-box.js';
import { boot } from './state/boot.js';
import { useCell } from './state/cell.js';
import { href, type Route, route } from './state/route.js';

/** Each view by the first part of its address, with the link in the bar that it belongs to. */
const PAGES = new Map<string, { View: (route: Route) => VNode; under?: string }>([
  ['', { View: MorningPage, under: '' }],
  ['tasks', { View: TasksPage, under: 'tasks' }],
  ['task', { View: TaskPage, under: 'tasks' }],
  ['review', { View: ReviewPage, under: 'tasks' }],
  ['report', { View: ReportPage, under: 'tasks' }],
  ['goals', { View: GoalsPage, under: 'goals' }],
  ['graph', { View: GraphPage, under: 'goals' }],
  ['signatures', { View: SignaturesPage }],
]);

const LINKS = [
  ['', 'Report'],
  ['tasks', 'Tasks'],
  ['goals', 'Goals'],
] as const;

export function Shell(): VNode {
  const current = useCell(route, (value) => value);
  const { View, under } = PAGES.get(current.page) ?? { View: NoSuchPage };
  return (
    <>
      <header class="bar">
        <div>
          <a class="project" href={href('')}>
            <svg class="logo" viewBox="0 0 22 22" aria-hidden="true">
              <rect width="22" height="22" rx="6" />
              <path d="m6 7 4 4-4 4m6-8 4 4-4 4" />
            </svg>
            <bdi>{boot.project}</bdi>
          </a>
          <nav class="views" aria-label="Views">
            {LINKS.map(([page, label]) => (
              <a key={page} href={href(page)} aria-current={page === under ? 'page' : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <SearchBox route={current} />
          <Presence />
        </div>
      </header>
      {/* The key gives each view a fresh state, so nothing of one task can show under another's address. */}
      <main key={`${current.page}/${current.id}/${current.query.page ?? ''}`}>
        <View {...current} />
      </main>
      <footer>
        <a href={href('signatures')}>Signatures</a>
        <span class="keys">
          <kbd>/</kbd> search · <kbd>j</kbd> <kbd>k</kbd> next and previous · <kbd>Esc</kbd> the report
        </span>
      </footer>
      <Outage />
    </>
  );
}

function NoSuchPage(): VNode {
  return (
    <Page title="No such page">
      <p>
        The board has no view at this address. Go to <a href={href('')}>the morning report</a>.
      </p>
    </Page>
  );
}
