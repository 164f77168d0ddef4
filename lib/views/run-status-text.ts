// The part of `status` that tells of the run in this clone.
import type { RunStatus } from '../generated/types.js';
import { fit, table } from './table.js';
import { clockTime, formatDuration, lines, oneLine, plural } from './text.js';

export function runStatusText(run: RunStatus, now: Date, columns: number): string {
  const since = (time: string): string =>
    formatDuration(Math.max(1, Math.floor((now.getTime() - Date.parse(time)) / 1000)) * 1000);
  const rows = run.slots.map(({ slot, task, agent, attempt, startedAt, activity, activeAt }) =>
    [
      String(slot),
      task,
      agent,
      attempt === null ? 'review' : `attempt ${attempt}`,
      `for ${since(startedAt)}`,
      `${since(activeAt)} ago: ${activity}`,
    ].map((cell) => oneLine(cell)),
  );
  const facts = [`${run.slots.length} of ${plural(run.capacity, 'slot')} busy`, `${run.landed} landed`, spending(run)];
  return lines(
    `Running here for ${since(run.startedAt)}, as process ${run.pid}: ${facts.filter(Boolean).join(', ')}`,
    rows.length > 0 && table(rows, '  ', columns),
    run.landing && fit(`  Landing: ${oneLine(run.landing)}`, columns),
    ...run.resting.map(({ agent, until }) =>
      until === null
        ? `  ${oneLine(agent)} cannot be used any more`
        : `  ${oneLine(agent)} rests until ${clockTime(Date.parse(until))}`,
    ),
  );
}

function spending({ costUsd, maxCostUsd }: RunStatus): string | undefined {
  if (costUsd === null && maxCostUsd === null) return undefined;
  return `$${(costUsd ?? 0).toFixed(2)}${maxCostUsd === null ? '' : ` of $${maxCostUsd.toFixed(2)}`} spent`;
}
