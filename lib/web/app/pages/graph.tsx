// One goal's tasks, each to the right of those that it waits for.
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Graph } from '../../shapes.js';
import { Mark } from '../parts/badge.js';
import { layOut, NODE } from '../parts/graph-layout.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { go, href, type Route } from '../state/route.js';
import { useData } from '../state/use-data.js';
import { useLatest } from '../state/use-latest.js';

export function GraphPage({ id: name, query: { find } }: Route): VNode {
  const finder = (
    <input
      type="search"
      aria-label="Find a task in the graph"
      placeholder="Find a task"
      value={find ?? ''}
      onInput={({ currentTarget }) => go(href('graph', name, { find: currentTarget.value }), { replace: true })}
    />
  );
  return (
    <Loaded loading={useLatest(useData('graph', { name, find }))} what="the graph" isPage>
      {(graph) => {
        const { subject, nodes, total } = graph;
        const trail = [
          { label: 'Goals', href: href('goals') },
          { label: subject.name, href: href('task', subject.name) },
        ];
        const notes = [
          'An arrow leads to the task that waits. A dotted one leads from a part to its whole.',
          nodes.length < total &&
            `${nodes.length} of ${total} tasks are drawn; find one to see it with its neighbours.`,
          find && !nodes.some(({ isFound }) => isFound) && 'No task here has those words in its name or title.',
        ];
        return (
          <Page
            title={subject.title}
            tab={`Graph of ${subject.name}`}
            trail={trail}
            beside={finder}
            below={notes.filter(Boolean).join(' ')}
          >
            <Drawing graph={graph} />
          </Page>
        );
      }}
    </Loaded>
  );
}

function Drawing({ graph: { nodes, edges } }: { graph: Graph }): VNode {
  const frame = useRef<HTMLElement>(null);
  const shape = JSON.stringify(
    edges.toSorted((one, other) => (one.from + one.to).localeCompare(other.from + other.to)),
  );
  const { places, arrows, width, height } = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const linked = nodes.filter(({ row }) => places.has(row.uid));
  const loose = nodes.filter(({ row }) => !places.has(row.uid));
  const found = nodes.find(({ isFound }) => isFound)?.row.uid;
  useLayoutEffect(() => {
    const box = frame.current?.querySelector<HTMLElement>('.found');
    if (!box || !frame.current) return;
    const { clientWidth, clientHeight } = frame.current;
    frame.current.scrollTo(
      box.offsetLeft + (NODE.width - clientWidth) / 2,
      box.offsetTop + (NODE.height - clientHeight) / 2,
    );
  }, [found]);
  const xOf = ({ row }: Graph['nodes'][number]): number => places.get(row.uid)?.left ?? 0;
  return (
    <>
      {nodes.length === 0 && <p class="panel empty">It has no tasks.</p>}
      {linked.length > 0 && (
        <section ref={frame} class="panel drawing" aria-label="Tasks that wait for each other">
          <div style={{ width: `${width}px`, height: `${height}px` }}>
            <svg width={width} height={height} aria-hidden="true">
              <marker id="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
                <path d="M0 0 8 4 0 8z" />
              </marker>
              {arrows.map(({ path, isPart }) => (
                <path key={path} class={isPart ? 'arrow part' : 'arrow'} d={path} marker-end="url(#tip)" />
              ))}
            </svg>
            {linked
              .toSorted((one, other) => xOf(one) - xOf(other))
              .map((node) => (
                <Box key={node.row.uid} node={node} place={places.get(node.row.uid)} />
              ))}
          </div>
        </section>
      )}
      {loose.length > 0 && linked.length > 0 && <h2>Linked to none of these</h2>}
      <div class="loose">
        {loose.map((node) => (
          <Box key={node.row.uid} node={node} />
        ))}
      </div>
    </>
  );
}

function Box({ node, place }: { node: Graph['nodes'][number]; place?: { left: number; top: number } }): VNode {
  const { name, title, status, tone } = node.row;
  return (
    <a
      class={`node ${tone}${node.isFound ? ' found' : ''}${node.isOutside ? ' outside' : ''}`}
      style={
        place && {
          left: `${place.left}px`,
          top: `${place.top}px`,
          width: `${NODE.width}px`,
          height: `${NODE.height}px`,
        }
      }
      href={href('task', name)}
      title={`${name}: ${title}`}
      data-stop
    >
      <bdi class="title">{title}</bdi>
      <span class="about">
        <Mark tone={tone} />
        <span class="status">{status}</span>
        {/* Names tend to differ at their end, so a long one loses its start. */}
        <code dir="rtl">
          <bdi dir="ltr">{name}</bdi>
        </code>
      </span>
    </a>
  );
}
