// The `run` of this clone.
import type { VNode } from 'preact';
import { dollars, plural } from '../../../views/text.js';
import { usePulse } from '../state/connection.js';
import { Badge } from './badge.js';
import { Panel } from './page.js';
import { dateText, type Fact, Facts, When } from './text.js';

export function RunPanel(): VNode {
  const run = usePulse((pulse) => pulse.run);
  if (!run) {
    return (
      <Panel heading="Run" extra={<Badge tone="plain">not running</Badge>}>
        <p class="empty">
          No run is at work in this clone. <code>git handoff run --wait</code> starts one that takes up your answers and
          verdicts.
        </p>
      </Panel>
    );
  }
  const { startedAt, slots, capacity, landed, landing, resting, costUsd, maxCostUsd } = run;
  const limit = maxCostUsd === null ? '' : ` of ${dollars(maxCostUsd)}`;
  const rests = resting.map(
    ({ agent, until }): Fact => [agent, until ? `rests until ${dateText(until)}` : 'cannot be used'],
  );
  return (
    <Panel heading="Run" extra={<Badge tone="active">at work</Badge>}>
      <div class="inside">
        <Facts
          facts={[
            ['Started', <When key="started" time={startedAt} />],
            ['Busy', `${slots.length} of ${plural(capacity, 'slot')}`],
            ['Landed', String(landed)],
            ['Landing', landing],
            ['Spent', (costUsd !== null || limit) && `${dollars(costUsd ?? 0)}${limit}`],
            ...rests,
          ]}
        />
      </div>
    </Panel>
  );
}
