// Tasks in lists. A row is only ever a link, so no click in a list decides anything.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Rows, TaskRow } from '../../shapes.js';
import { isLive } from '../state/boot.js';
import { usePulse } from '../state/connection.js';
import { holdInPlace } from '../state/hold-in-place.js';
import { href } from '../state/route.js';
import { Badge, Mark } from './badge.js';
import { Panel } from './page.js';
import { When } from './text.js';

const USUAL_PRIORITY = 2;

export function Row({ row, isGone }: { row: TaskRow; isGone?: boolean }): VNode {
  const { uid, name, title, status, tone, priority, labels, detail } = row;
  const saying = usePulse((pulse) => pulse.saying[uid]);
  return (
    <a
      class={isGone ? 'row settled' : 'row'}
      href={href(row.awaitsReview && isLive ? 'review' : 'task', name)}
      data-stop
    >
      <Mark tone={isGone ? 'plain' : tone} />
      <span>
        <bdi class="title">{title}</bdi> <code class="name">{name}</code>
        {labels.map((label) => (
          <bdi key={label} class="label">
            {label}
          </bdi>
        ))}
      </span>
      <span class="end">
        {priority < USUAL_PRIORITY && <span>P{priority}</span>}
        <Badge tone={isGone ? 'plain' : tone}>{isGone ? 'moved on' : status}</Badge>
        <When time={row.updatedAt} />
      </span>
      {detail && (
        <span class={row.namesHolder ? 'detail one-line' : 'detail'}>
          <bdi>{detail}</bdi>
          {row.namesHolder && saying && <bdi>: {saying}</bdi>}
        </span>
      )}
    </a>
  );
}

interface ListProps {
  rows: TaskRow[];
  onPointedAt?(isPointedAt: boolean): void;
}

/**
 * While the pointer is on the list, its rows keep their places: one that leaves is struck out, new ones come last, and
 * nothing above moves the list.
 */
export function RowList({ rows, onPointedAt }: ListProps): VNode {
  const [isPointedAt, setPointedAt] = useState(false);
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    onPointedAt?.(isPointedAt);
    return isPointedAt && list.current ? holdInPlace(list.current) : undefined;
  }, [isPointedAt]);
  const placed = useRef(rows);
  const latest = new Map(rows.map((row) => [row.uid, row]));
  const kept = isPointedAt ? placed.current.map((row) => latest.get(row.uid) ?? row) : [];
  placed.current = [...new Set([...kept, ...rows])];
  return (
    <ul
      ref={list}
      class="divided"
      onPointerMove={({ pointerType }) => setPointedAt(pointerType === 'mouse')}
      onPointerLeave={() => setPointedAt(false)}
    >
      {placed.current.map((row) => (
        <li key={row.uid}>
          <Row row={row} isGone={!latest.has(row.uid)} />
        </li>
      ))}
    </ul>
  );
}

interface PanelProps {
  heading: string;
  rows: Rows;
  /** Where the rest are listed. */
  more?: string;
  /** What to say where there are none. Without it, an empty panel is left out, once the pointer has left it. */
  empty?: string;
}

export function RowsPanel({ heading, rows: { rows, total }, more, empty }: PanelProps): VNode | null {
  const [isPointedAt, setPointedAt] = useState(false);
  if (total === 0 && !empty && !isPointedAt) return null;
  const rest = `${(total - rows.length).toLocaleString('en')} more`;
  return (
    <Panel heading={heading} count={total} extra={total > rows.length && (more ? <a href={more}>{rest}</a> : rest)}>
      <RowList rows={rows} onPointedAt={setPointedAt} />
      {total === 0 && empty && <p class="empty">{empty}</p>}
    </Panel>
  );
}
