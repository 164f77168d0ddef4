// A task's own page.
import type { VNode } from 'preact';
import type { TaskDetail } from '../../shapes.js';
import { Badge } from '../parts/badge.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { RowsPanel } from '../parts/rows.js';
import { Points } from '../parts/text.js';
import { isLive } from '../state/boot.js';
import { href, type Route } from '../state/route.js';
import { useData } from '../state/use-data.js';
import { useShown } from '../state/use-shown.js';
import { About } from '../task/about.js';
import { Actions } from '../task/actions.js';
import { Attempts } from '../task/attempts.js';
import { GoalPanel, PlanPanel } from '../task/plan.js';
import { Standing } from '../task/standing.js';
import { Timeline } from '../task/timeline.js';
import { SayingNow } from '../task/words.js';

export function TaskPage({ id: name }: Route): VNode {
  return (
    <Loaded loading={useData('task', { name })} what="this task" isPage>
      {(detail) => <Task latest={detail} />}
    </Loaded>
  );
}

/** The page follows the task, except where a question or a proposal would be swapped for another while it is being read. */
function changesBetween(shown: TaskDetail, latest: TaskDetail): string[] {
  if (shown.proposal && latest.proposal && shown.proposal.version !== latest.proposal.version)
    return ['the proposal was revised'];
  const isAnotherQuestion = shown.task.block?.human && latest.task.block?.human && shown.ownership !== latest.ownership;
  return isAnotherQuestion ? ['it asks another question'] : [];
}

function Task({ latest }: { latest: TaskDetail }): VNode {
  const view = useShown(latest, changesBetween, { follows: true });
  const detail = view.shown;
  const { row, task, above, proposal } = detail;
  const trail = [
    { label: 'Tasks', href: href('tasks') },
    ...above.map(({ name, title }) => ({ label: title, href: href('task', name) })),
  ];
  const below = (
    <>
      <Badge tone={row.tone}>{row.status}</Badge>
      <code>{row.name}</code>
      {row.labels.map((label) => (
        <a key={label} class="label" href={href('tasks', '', { label })}>
          <bdi>{label}</bdi>
        </a>
      ))}
    </>
  );
  const { after, standsOn, parts, dependents } = detail;
  const isLinked = above.length + after.total + standsOn.total + parts.total + dependents.total > 0;
  const links = (
    <>
      {isLinked && (
        <a class="button" href={href('graph', row.name)}>
          Graph
        </a>
      )}
      {isLive && task.submission && (
        <a class={row.awaitsReview ? 'button primary' : 'button'} href={href('review', row.name)}>
          {row.awaitsReview ? 'Review the change' : 'See the change'}
        </a>
      )}
    </>
  );
  const result = task.result ?? (task.stage && task.submission?.result);
  return (
    <Page title={row.title} tab={`${row.name}: ${row.title}`} trail={trail} beside={links} below={below}>
      <div class="columns task">
        <div class="stack">
          <Standing detail={detail} />
          {(task.body.trim() || result) && (
            <div class="panel inside">
              <Points heading="Description" texts={[task.body]} />
              <Points heading="Result" texts={[result]} />
            </div>
          )}
          {task.goal && <GoalPanel goal={task.goal} />}
          {proposal && <PlanPanel proposal={proposal} />}
        </div>
        <aside class="stack" aria-label="Actions and details">
          {isLive && <Actions view={view} />}
          <About detail={detail} />
        </aside>
        <div class="stack">
          {isLive && <SayingNow row={row} />}
          <Attempts detail={detail} />
          {!proposal && <RowsPanel heading="Parts" rows={parts} more={href('tasks', '', { under: row.name })} />}
          <RowsPanel heading="Comes after" rows={after} more={href('graph', row.name)} />
          <RowsPanel heading="Built on" rows={standsOn} />
          <RowsPanel heading="What waits for it" rows={dependents} more={href('graph', row.name)} />
          <Timeline detail={detail} />
        </div>
      </div>
    </Page>
  );
}
