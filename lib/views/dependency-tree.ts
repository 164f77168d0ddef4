// What a task waits for, and what those wait for in turn.
import type { DependencyNode, DependencyTree } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { hasEnded, type Task } from '../model/state.js';
import { toLink } from './task-view.js';
import { lines, oneLine } from './text.js';

const MAX_NODES = 100;
const MAX_DEPTH = 12;

/** Walks depth first. Each task is expanded once, and an ended task never, since it holds nothing up. */
export function toDependencyTree(board: Board, root: Task): DependencyTree {
  const tree: DependencyTree = { nodes: [], complete: true };
  const seen = new Set<string>();
  const visit = ({ definition, children }: Task, depth: number): void => {
    const links = [
      ...definition.after.map((uid) => ({ uid, relation: 'after' as const })),
      ...children.map((uid) => ({ uid, relation: 'child' as const })),
    ];
    for (const { uid, relation } of links) {
      if (tree.nodes.length === MAX_NODES || depth === MAX_DEPTH) {
        tree.complete = false;
        return;
      }
      const task = board.requireTask(uid);
      const repeated = seen.has(uid);
      seen.add(uid);
      tree.nodes.push({ ...toLink(task), relation, depth, repeated });
      if (!repeated && !hasEnded(task)) visit(task, depth + 1);
    }
  };
  visit(root, 0);
  return tree;
}

export function dependencyTreeText({ nodes, complete }: DependencyTree, indent = ''): string {
  const rails: string[] = [];
  const rows = nodes.map((node, index) => {
    const last = nodes.slice(index + 1).find(({ depth }) => depth <= node.depth)?.depth !== node.depth;
    rails.splice(node.depth);
    const row = `${indent}${rails.join('')}${last ? '└─' : '├─'} ${describe(node)}`;
    rails.push(last ? '   ' : '│  ');
    return row;
  });
  return lines(...rows, !complete && `${indent}There is more; show one of these tasks to see its part.`);
}

function describe({ id, state, relation, title, repeated }: DependencyNode): string {
  return `${id} (${relation === 'child' ? 'child, ' : ''}${state}) ${repeated ? '[see above]' : oneLine(title, 60)}`;
}
