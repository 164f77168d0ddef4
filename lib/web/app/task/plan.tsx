// A goal's acceptance list and verdict, and the tasks of a plan that awaits a decision.
import type { VNode } from 'preact';
import type { GoalView, ProposalView } from '../../../generated/types.js';
import { dollars, plural } from '../../../views/text.js';
import { Progress } from '../parts/goal.js';
import { Panel } from '../parts/page.js';
import { Points, When, Words } from '../parts/text.js';
import { href } from '../state/route.js';

const VERDICTS = {
  met: 'found it met',
  gaps: 'found gaps',
  unclear: 'gave no clear verdict',
  accepted: 'accepted it as it is',
};

export function GoalPanel({ goal: { id, tasks, acceptance, checks, costUsd } }: { goal: GoalView }): VNode {
  const progress = `${tasks.done} of ${plural(tasks.total, 'task')} done${costUsd === null ? '' : ` · ${dollars(costUsd)}`}`;
  return (
    <Panel heading="Goal" extra={<span class="muted">{progress}</span>}>
      <div class="inside">
        <Progress {...tasks} />
        <Points heading="It is met when" texts={acceptance} />
        {checks.map(({ verdict, gaps, report, agent, time }) => (
          <div key={time}>
            <p>
              <bdi>{agent}</bdi> <strong>{VERDICTS[verdict]}</strong>, <When time={time} />.{' '}
              {report && <a href={href('report', report, { task: id })}>Open the output</a>}
            </p>
            <Points heading="Gaps" texts={gaps} />
          </div>
        ))}
      </div>
    </Panel>
  );
}

/** Every word of every task is shown, since accepting the plan sets agents to work on all of them. */
export function PlanPanel({ proposal: { tasks } }: { proposal: ProposalView }): VNode | null {
  if (tasks.length === 0) return null;
  return (
    <Panel heading="The plan" count={tasks.filter(({ state }) => state !== 'abandoned').length}>
      <ol class="divided">
        {tasks.map(({ id, title, body, state, after, requires }) => (
          <li key={id} class={state === 'abandoned' ? 'planned settled' : 'planned'}>
            <a href={href('task', id)} data-stop>
              <bdi class="title">{title}</bdi> <code class="muted">{id}</code>
            </a>
            {body && <Words>{body}</Words>}
            {after.length > 0 && <small>After {after.join(', ')}</small>}
            {requires.map((command) => (
              <small key={command}>
                Requires <code>{command}</code>
              </small>
            ))}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
