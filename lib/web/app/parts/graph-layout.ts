// Places the boxes of a graph, and draws the arrows between them.
import dagre from '@dagrejs/dagre';
import type { Graph } from '../../shapes.js';

export const NODE = { width: 220, height: 76 };

interface Point {
  x: number;
  y: number;
}

export interface Layout {
  places: Map<string, { left: number; top: number }>;
  arrows: { path: string; isPart: boolean }[];
  width: number;
  height: number;
}

export function layOut(edges: Graph['edges']): Layout {
  const graph = new dagre.graphlib.Graph();
  const uids = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  graph.setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 8, ranksep: 56, marginx: 20, marginy: 20 });
  for (const uid of uids) graph.setNode(uid, { ...NODE });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  if (uids.length > 0) dagre.layout(graph);
  const centreOf = (uid: string): Point => graph.node(uid) as Point;
  const arrows = edges.map(({ from, to, isPart }) => {
    const start = { x: centreOf(from).x + NODE.width / 2, y: centreOf(from).y };
    const end = { x: centreOf(to).x - NODE.width / 2, y: centreOf(to).y };
    // A link that skips columns runs straight through the gap that each of them leaves for it.
    const gaps = (graph.edge(from, to).points as Point[]).slice(1, -1).filter((_, index) => index % 2 === 1);
    const through = gaps.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + (side * NODE.width) / 2, y })));
    return { path: curveThrough([start, ...through, end]), isPart };
  });
  const cornerOf = ({ x, y }: Point): { left: number; top: number } => ({
    left: x - NODE.width / 2,
    top: y - NODE.height / 2,
  });
  const { width = 0, height = 0 } = graph.graph();
  return { places: new Map(uids.map((uid) => [uid, cornerOf(centreOf(uid))])), arrows, width, height };
}

function curveThrough(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    return from ? `C${(from.x + x) / 2} ${from.y} ${(from.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return parts.join('');
}
