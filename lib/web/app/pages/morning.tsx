// The opening view: what needs a person, what is under way, what landed, and what it cost.
import type { VNode } from 'preact';
import { dollars, formatDuration, plural, shortId } from '../../../views/text.js';
import type { Morning, Tone } from '../../shapes.js';
import { GoalCard } from '../parts/goal.js';
import { Loaded } from '../parts/loaded.js';
import { Page, Panel } from '../parts/page.js';
import { RowsPanel } from '../parts/rows.js';
import { RunPanel } from '../parts/run.js';
import { dateText } from '../parts/text.js';
import { isLive } from '../state/boot.js';
import { href, type Route } from '../state/route.js';
import { useData } from '../state/use-data.js';
import { useLatest } from '../state/use-latest.js';

const PERIODS = [
  [undefined, 'Last night'],
  ['1h', 'Last hour'],
  ['7d', '7 days'],
] as const;

export function MorningPage({ query: { since } }: Route): VNode {
  return (
    <Loaded loading={useLatest(useData('morning', { since }))} what="the report" isPage>
      {(morning) => <Report morning={morning} since={since} />}
    </Loaded>
  );
}

function Report({ morning, since }: { morning: Morning; since?: string }): VNode {
  const { needs, running, landing, returned, stuck, landed, goals, rejected, costUsd, waiting } = morning;
  const list = (group: string): string => href('tasks', '', { group });
  const periods = isLive && (
    <nav class="tabs" aria-label="Period">
      {PERIODS.map(([value, label]) => (
        <a key={label} href={href('', '', { since: value })} aria-current={value === since ? 'true' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
  const tab = `${needs.total > 0 ? `(${needs.total}) ` : ''}Morning report`;
  return (
    <Page title="Morning report" tab={tab} beside={periods} below={`Since ${dateText(morning.since)}`}>
      {rejected.length > 0 && (
        <div class="callout bad">
          <p>
            <strong>{plural(rejected.length, 'commit')} failed verification</strong> and had no effect. The latest is{' '}
            <code>{shortId(rejected.at(-1) ?? '')}</code>. <code>git handoff verify</code> says why.
          </p>
        </div>
      )}
      <div class="figures">
        <Figure
          label="Needs you"
          value={needs.total}
          tone={needs.total > 0 ? 'attention' : 'plain'}
          to={list('needs')}
        />
        <Figure label="Running" value={running.total} tone="active" to={list('running')} />
        <Figure label="Landed" value={landed.total} tone="good" to={list('done')} />
        <Figure label="Waiting their turn" value={waiting} tone="plain" to={href('tasks')} />
        <Figure label="Cost" value={costUsd === null ? '–' : dollars(costUsd)} tone="plain" />
      </div>
      <div class="columns">
        <div class="stack">
          {morning.taskCount === 0 && <Welcome />}
          <RowsPanel heading="Needs you" rows={needs} more={list('needs')} empty="Nothing waits for a person." />
          <RowsPanel heading="Running" rows={running} more={list('running')} empty="Nobody holds a task." />
          <RowsPanel heading="Landing queue" rows={landing} more={list('landing')} />
          <RowsPanel heading="Sent back" rows={returned} more={list('ready')} />
          <RowsPanel heading="Not moving" rows={stuck} more={href('tasks')} />
          <RowsPanel heading="Landed" rows={landed} more={list('done')} empty="Nothing has landed in this time." />
        </div>
        <div class="stack">
          {goals.length > 0 && (
            <Panel heading="Goals" extra={<a href={href('goals')}>All goals</a>}>
              <div class="divided">
                {goals.map((goal) => (
                  <GoalCard key={goal.name} goal={goal} />
                ))}
              </div>
            </Panel>
          )}
          {isLive && <RunPanel />}
          <Costs agents={morning.agents} />
        </div>
      </div>
    </Page>
  );
}

function Figure({ label, value, tone, to }: { label: string; value: number | string; tone: Tone; to?: string }): VNode {
  const content = [<span key="label">{label}</span>, <b key="value">{value.toLocaleString('en')}</b>];
  return to ? (
    <a class={tone} href={to}>
      {content}
    </a>
  ) : (
    <div class={tone}>{content}</div>
  );
}

function Costs({ agents }: Pick<Morning, 'agents'>): VNode | null {
  if (agents.length === 0) return null;
  const unpriced = agents.reduce((sum, each) => sum + each.unpriced, 0);
  return (
    <Panel heading="Time and cost">
      <table class="costs">
        <thead>
          <tr>
            <th>Agent</th>
            <th>Starts</th>
            <th>Time</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {agents.map(({ name, role, runs, durationMs, costUsd }) => (
            <tr key={`${role} ${name}`}>
              <td>
                <bdi>{name}</bdi> {role !== 'worker' && <span class="muted">{role}</span>}
              </td>
              <td>{runs}</td>
              <td>{formatDuration(durationMs)}</td>
              <td>{costUsd === null ? '–' : dollars(costUsd)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {unpriced > 0 && <small class="inside">{plural(unpriced, 'start')} reported no cost.</small>}
    </Panel>
  );
}

function Welcome(): VNode {
  return (
    <div class="callout active">
      <p>
        <strong>There are no tasks yet.</strong> Add one with <code>git handoff add TITLE</code>, have an agent draft a
        plan with <code>git handoff plan GOAL</code>, or bring in yours with <code>git handoff import</code>.
      </p>
    </div>
  );
}
