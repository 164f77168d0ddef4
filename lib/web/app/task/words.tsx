// What an agent says. Only the live board has this.
import type { VNode } from 'preact';
import type { TaskRow } from '../../shapes.js';
import { Badge } from '../parts/badge.js';
import { Loaded } from '../parts/loaded.js';
import { Panel } from '../parts/page.js';
import { Output } from '../parts/text.js';
import { usePulse } from '../state/connection.js';
import { useData } from '../state/use-data.js';

/** Without `log`, it follows the task's latest words. */
export function LogText({ name, log, label }: { name: string; log?: string; label: string }): VNode {
  return (
    <Loaded loading={useData('words', { name, log }, log ? 'never' : 'always')} what="its words">
      {({ text }) =>
        text || !log ? (
          <Output label={label}>{text || 'Nothing yet.'}</Output>
        ) : (
          <p class="muted">
            This clone has none of its words. Those of another machine arrive only with <code>run --share-logs</code>.
          </p>
        )
      }
    </Loaded>
  );
}

export function SayingNow({ row: { uid, name } }: { row: TaskRow }): VNode | null {
  if (!usePulse(({ saying }) => uid in saying)) return null;
  return (
    <Panel heading="What it is saying now" extra={<Badge tone="active">live</Badge>}>
      <div class="inside following">
        <LogText name={name} label="The latest words" />
      </div>
    </Panel>
  );
}
