// The dependency graph as SVG: each group of linked tasks in its own band, and each task to the right of all it waits for.
import type { TaskSummary } from '../../model/state.js';
import type { Links } from '../pages/document.js';
import type { Edge, TaskGraph } from '../task-graph.js';
import { oneLine } from '../text.js';
import { escapeHtml } from './markup.js';

const BOX = { width: 220, height: 48 };
const STEP = { x: 276, y: 62 };
const MARGIN = 4;

interface Point {
  x: number;
  y: number;
}

export function graphSvg(graph: TaskGraph, links: Links): string {
  const places = layOut(graph);
  const points = [...places.values()];
  const width = Math.max(...points.map(({ x }) => x)) + BOX.width + MARGIN;
  const height = Math.max(...points.map(({ y }) => y)) + STEP.y;
  const arrows = graph.edges.map((edge) => arrow(edge, places.get(edge.from) as Point, places.get(edge.to) as Point));
  const boxes = [...places].map(([uid, place]) => box(graph.nodes.get(uid) as TaskSummary, place, links.task(uid)));
  return `<svg width="${width}" height="${height}" role="group" aria-label="Dependency graph">
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
${arrows.join('')}${boxes.join('')}</svg>`;
}

function layOut({ nodes, edges }: TaskGraph): Map<string, Point> {
  const depths = new Map<string, number>();
  // The rules refuse a cycle, so this ends.
  const depthOf = (uid: string): number => {
    if (!depths.has(uid))
      depths.set(uid, Math.max(0, ...edges.filter(({ to }) => to === uid).map(({ from }) => depthOf(from) + 1)));
    return depths.get(uid) as number;
  };
  const places = new Map<string, Point>();
  let top = 0;
  for (const start of nodes.keys()) {
    if (places.has(start)) continue;
    const group = new Set([start]);
    const rowsTaken = new Map<number, number>();
    for (const uid of group) {
      for (const { from, to } of edges) if (from === uid || to === uid) group.add(from).add(to);
      const row = rowsTaken.get(depthOf(uid)) ?? 0;
      rowsTaken.set(depthOf(uid), row + 1);
      places.set(uid, { x: MARGIN + depthOf(uid) * STEP.x, y: MARGIN + (top + row) * STEP.y });
    }
    top += Math.max(...rowsTaken.values()) + 0.5;
  }
  return places;
}

function arrow({ child }: Edge, from: Point, to: Point): string {
  const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
  const bend = (STEP.x - BOX.width) / 2;
  // An arrow that passes other tasks runs in the gap below them, so that it does not seem to end at one.
  const lane = y1 + STEP.y / 2;
  const path =
    to.x - from.x > STEP.x
      ? `C${x1 + bend} ${y1} ${x1 + bend} ${lane} ${x1 + 2 * bend} ${lane}H${x2 - 2 * bend}C${x2 - bend} ${lane}`
      : `C${x1 + bend} ${y1}`;
  return `<path class="edge${child ? ' child' : ''}" d="M${x1} ${y1}${path} ${x2 - bend} ${y2} ${x2} ${y2}"/>`;
}

function box({ name, title, state }: TaskSummary, { x, y }: Point, link: string | undefined): string {
  // The inner svg clips a label that is too wide.
  return `<a class="node ${state}"${link ? ` href="${link}"` : ''}><title>${escapeHtml(oneLine(title))}</title>
<rect x="${x}" y="${y}" width="${BOX.width}" height="${BOX.height}" rx="6"/>
<svg x="${x + 10}" y="${y}" width="${BOX.width - 20}" height="${BOX.height}">
<text class="name" y="19">${escapeHtml(oneLine(name, 15))} · ${state}</text><text y="37">${escapeHtml(oneLine(title, 28))}</text></svg></a>`;
}
