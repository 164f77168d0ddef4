import type { VNode } from 'preact';
import { dollars, plural } from '../../../views/text.js';
import type { GoalRow } from '../../shapes.js';
import { href } from '../state/route.js';
import { Badge } from './badge.js';

export function Progress({ done, total }: { done: number; total: number }): VNode {
  return (
    <div class="meter good" aria-hidden="true">
      <span style={{ width: `${total === 0 ? 0 : (100 * done) / total}%` }} />
    </div>
  );
}

export function GoalCard({ goal }: { goal: GoalRow }): VNode {
  const { name, title, status, tone, done, total, costUsd } = goal;
  return (
    <div class="goal">
      <a href={href('task', name)} data-stop>
        <bdi>{title}</bdi>
      </a>
      <Badge tone={tone}>{status}</Badge>
      <Progress done={done} total={total} />
      <small>
        {done} of {plural(total, 'task')} done{typeof costUsd === 'number' && ` · ${dollars(costUsd)}`}
      </small>
      <a class="extra" href={href('graph', name)} aria-label={`Graph of ${name}`}>
        Graph
      </a>
    </div>
  );
}
