// The dependency graph as SVG, with each task to the right of all that it waits for.
import dagre from '@dagrejs/dagre';
import type { Board } from '../../model/board.js';
import type { TaskSummary } from '../../model/state.js';
import type { Links } from '../pages/document.js';
import { GRAPH_LEGEND, graphOf, type TaskGraph } from '../task-graph.js';
import { oneLine } from '../text.js';
import { escapeHtml } from './markup.js';

const BOX = { width: 220, height: 48 };
const GRAPH_EDGES = 300;

interface Point {
  x: number;
  y: number;
}

/** Put first the tasks that matter most, as the graph is bounded. */
export function graphHtml(board: Board, tasks: Iterable<TaskSummary>, links: Links): string {
  const graph = graphOf(board, tasks, GRAPH_EDGES);
  if (graph.edges.length === 0) return '<p>No task waits for another.</p>';
  const cut = graph.cut ? ` Only ${GRAPH_EDGES} links are drawn, those of unfinished tasks first.` : '';
  return `<p>${GRAPH_LEGEND}${cut}</p><div class="drawing">${graphSvg(graph, links)}</div>`;
}

function graphSvg({ nodes, edges }: TaskGraph, links: Links): string {
  const layout = new dagre.graphlib.Graph();
  layout.setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 56, marginx: 4, marginy: 4 });
  for (const uid of nodes.keys()) layout.setNode(uid, { ...BOX });
  for (const { from, to } of edges) layout.setEdge(from, to, {});
  dagre.layout(layout);
  const arrows = edges.map(({ from, to, child }) => {
    const start = layout.node(from) as Point;
    const end = layout.node(to) as Point;
    const between = (layout.edge(from, to).points as Point[]).slice(1, -1);
    return arrow(
      [
        { x: start.x + BOX.width / 2, y: start.y },
        ...(between.length > 1 ? between : []),
        { x: end.x - BOX.width / 2, y: end.y },
      ],
      child,
    );
  });
  const boxes = [...nodes].map(([uid, task]) => {
    const { x, y } = layout.node(uid) as Point;
    return box(task, { x: x - BOX.width / 2, y: y - BOX.height / 2 }, links.task(uid));
  });
  const { width, height } = layout.graph();
  return `<svg width="${width}" height="${height}" role="group" aria-label="Dependency graph">
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
${arrows.join('')}${boxes.join('')}</svg>`;
}

function arrow(points: Point[], isChild: boolean): string {
  const path = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    return from ? `C${(from.x + x) / 2} ${from.y} ${(from.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return `<path class="edge${isChild ? ' child' : ''}" d="${path.join('')}"/>`;
}

function box({ name, title, state, stage }: TaskSummary, { x, y }: Point, link: string | undefined): string {
  // The inner svg clips a label that is too wide.
  return `<a class="node ${state}"${link ? ` href="${link}"` : ''}><title>${escapeHtml(oneLine(title))}</title>
<rect x="${x}" y="${y}" width="${BOX.width}" height="${BOX.height}" rx="6"/>
<svg x="${x + 10}" y="${y}" width="${BOX.width - 20}" height="${BOX.height}">
<text class="name" y="19">${escapeHtml(oneLine(name, 15))} · ${stage ?? state}</text><text y="37">${escapeHtml(oneLine(title, 28))}</text></svg></a>`;
}
