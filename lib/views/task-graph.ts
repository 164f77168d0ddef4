// The part of the dependency graph that is worth drawing in Mermaid.
import type { Board } from '../model/board.js';
import { summarize } from '../model/indexes.js';
import type { TaskSummary } from '../model/state.js';
import { oneLine } from './text.js';

/** `to` waits for `from`: as its dependency, or as its child. */
export interface Edge {
  from: string;
  to: string;
  child: boolean;
}

export interface TaskGraph {
  nodes: Map<string, TaskSummary>;
  edges: Edge[];
  /** Whether links were left out to keep within the bound. */
  cut: boolean;
}

/** Takes the links of `tasks` in order, so put first the tasks that matter most. */
export function graphOf(board: Board, tasks: Iterable<TaskSummary>, maxEdges: number): TaskGraph {
  const graph: TaskGraph = { nodes: new Map(), edges: [], cut: false };
  for (const task of tasks) {
    const incoming = [
      ...task.after.map((from) => ({ from, to: task.uid, child: false })),
      ...task.children.map((from) => ({ from, to: task.uid, child: true })),
    ];
    for (const edge of incoming) {
      if (graph.edges.length === maxEdges) return { ...graph, cut: true };
      graph.edges.push(edge);
      graph.nodes.set(edge.from, summarize(board.requireTask(edge.from))).set(task.uid, task);
    }
  }
  return graph;
}

export const GRAPH_LEGEND = 'An arrow leads to the task that waits. A dotted one leads from a child to its parent.';

export function toMermaid({ nodes, edges }: TaskGraph): string {
  const ids = new Map([...nodes.keys()].map((uid, index) => [uid, `t${index}`]));
  const boxes = [...nodes.values()].map(
    ({ uid, name, state, title }) =>
      `${ids.get(uid)}["${label(`${oneLine(name, 24)} (${state})`)}<br>${label(oneLine(title, 32))}"]`,
  );
  const arrows = edges.map(({ from, to, child }) => `${ids.get(from)} ${child ? '-.->' : '-->'} ${ids.get(to)}`);
  return ['flowchart LR', ...boxes, ...arrows].join('\n  ');
}

/** All ASCII punctuation that Mermaid, or the Markdown and HTML within it, might read becomes an entity. */
function label(text: string): string {
  return text.replace(/[^ A-Za-z0-9(),'\u00a0-\uffff]|[¶ﬂ]/g, (char) => `#${char.charCodeAt(0)};`);
}
