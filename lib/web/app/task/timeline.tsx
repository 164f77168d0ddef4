// All that has happened to a task, the latest first.
import type { VNode } from 'preact';
import { plural } from '../../../views/text.js';
import type { Happening, TaskDetail } from '../../shapes.js';
import { Panel } from '../parts/page.js';
import { Points, When, Words } from '../parts/text.js';
import { href } from '../state/route.js';

export function Timeline({ detail: { row, timeline, earlier } }: { detail: TaskDetail }): VNode {
  return (
    <Panel heading="History">
      <ol class="timeline">
        {timeline.toReversed().map((happening) => (
          <Item key={happening.id} task={row.name} happening={happening} />
        ))}
      </ol>
      {earlier > 0 && (
        <p class="empty">
          {plural(earlier, 'earlier envelope')} left out. <code>git handoff log {row.name} --limit 0</code> shows all.
        </p>
      )}
    </Panel>
  );
}

function Item({ task, happening }: { task: string; happening: Happening }): VNode {
  const { id, time, agent, machine, what, tone, text, report, points = [], setAside } = happening;
  return (
    <li class={tone}>
      <div class="who">
        <span>
          <bdi title={`Signed by ${machine}, in envelope ${id}`}>{agent}</bdi> <span class="muted">{what}</span>
        </span>
        <When time={time} />
      </div>
      {setAside && <p class="muted">Set aside, so it has no effect: {setAside}</p>}
      {report ? (
        <a href={href('report', report, { task })}>
          <code>{text}</code>
        </a>
      ) : (
        text && <Words>{text}</Words>
      )}
      {points.map(([heading, texts]) => (
        <Points key={heading} heading={heading} texts={texts} />
      ))}
    </li>
  );
}
