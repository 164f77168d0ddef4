// Turns beads' dependencies into `after` and `parent`. One that cannot be a link here is counted, and stays in `meta`.

import type { IncomingTask } from '../actions/tasks/bulk.js';
import type { UnmappedKind } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { waitedForBy } from '../model/graph.js';
import { hasEnded } from '../model/state.js';
import type { MappedIssue } from './beads-task.js';
import { targetsFirst } from './plans/link.js';
import type { Tally } from './unmapped.js';

/** beads' two kinds of gate. Both become plain dependencies: `waits-for` on its target's children, if it has any. */
const GATES = new Set(['conditional-blocks', 'waits-for']);

interface Links {
  after: string[];
  parent: string | null;
}

/** The tasks with their links, in the order to add them. `known` has the issues that are tasks already. */
export function linkIssues(
  board: Board,
  issues: MappedIssue[],
  known: Map<string, string>,
  tally: Tally,
): IncomingTask[] {
  const byId = new Map(issues.map((issue) => [issue.id, issue]));
  const exists = (id: string): boolean => byId.has(id) || known.has(id);
  // In beads an issue with this status never ends, and blocks nothing.
  const isPinned = (id: string): boolean => byId.get(id)?.issue.status === 'pinned';
  const children = childrenAmong(issues);
  const childrenOf = (id: string): string[] => [
    ...(children.get(id) ?? []),
    ...board
      .tasks(board.task(known.get(id) ?? '')?.children ?? [])
      .flatMap(({ imported }) => (imported && known.has(imported.id) ? imported.id : [])),
  ];
  const wanted = new Map(
    issues.map((issue) => [issue.id, wantedLinks(issue, { exists, isPinned, childrenOf }, tally)]),
  );
  const isUnfinished = (id: string): boolean =>
    byId.has(id)
      ? byId.get(id)?.task.imported.state !== 'done'
      : !board.tasks([known.get(id) as string]).every(hasEnded);
  const graph = new WaitGraph(board, known);
  const linked = new Map<string, Links>();

  const named = (id: string): string[] => {
    const { after, parent } = wanted.get(id) as Links;
    return [...after, parent ?? id].filter((target) => wanted.has(target));
  };
  for (const id of targetsFirst([...wanted.keys()], named)) {
    const { after, parent } = wanted.get(id) as Links;
    const links = {
      parent: parent !== null && graph.addWaits(parent, [id]).length > 0 ? parent : null,
      after: graph.addWaits(id, after),
    };
    const dropped = after.length - links.after.length + Number(links.parent !== parent);
    for (let count = 0; count < dropped; count++) tally.add('cycle', (byId.get(id) as MappedIssue).line);
    linked.set(id, links);
  }

  // In beads a child waits while its parent is blocked. Here it has to name what blocks the parent.
  return [...linked].map(([id, links]) => {
    const above = (links.parent !== null && isUnfinished(id) && linked.get(links.parent)?.after) || [];
    const inherited = above.filter(
      (other) => isUnfinished(other) && !links.after.includes(other) && linked.get(other)?.parent !== links.parent,
    );
    links.after.push(...graph.addWaits(id, inherited));
    const { task } = byId.get(id) as MappedIssue;
    return { ...task, definition: { ...task.definition, ...links } };
  });
}

function childrenAmong(issues: MappedIssue[]): Map<string, string[]> {
  const children = new Map<string, string[]>();
  for (const { id, issue } of issues)
    for (const { depends_on_id: parent, type } of issue.dependencies ?? [])
      if (type === 'parent-child' && !children.get(parent)?.push(id)) children.set(parent, [id]);
  return children;
}

interface Targets {
  exists(id: string): boolean;
  isPinned(id: string): boolean;
  childrenOf(id: string): string[];
}

function wantedLinks({ id, issue, line }: MappedIssue, { exists, isPinned, childrenOf }: Targets, tally: Tally): Links {
  const after = new Set<string>();
  let parent: string | null = null;
  for (const { issue_id: from, depends_on_id: target, type: given } of issue.dependencies ?? []) {
    const type = given || 'blocks';
    let lost: UnmappedKind | undefined;
    if ((from || id) !== id || !(type === 'blocks' || type === 'parent-child' || GATES.has(type)))
      lost = 'other-relation';
    else if (!exists(target)) lost = 'missing-target';
    else if (type !== 'parent-child' && isPinned(target)) lost = 'other-relation';
    else if (type !== 'parent-child') {
      const children = type === 'waits-for' ? childrenOf(target).filter((child) => child !== id) : [];
      for (const awaited of children.length > 0 ? children : [target]) after.add(awaited);
      if (GATES.has(type)) lost = 'gate';
    } else if (parent !== null && parent !== target) lost = 'extra-parent';
    else parent = target;
    if (lost) tally.add(lost, line);
  }
  return { after: [...after], parent };
}

/** Who waits for whom, on the board and among the new issues together. It never holds a cycle. */
class WaitGraph {
  private readonly board: Board;
  private readonly known: Map<string, string>;
  private readonly waiters = new Map<string, string[]>();

  constructor(board: Board, known: Map<string, string>) {
    this.board = board;
    this.known = known;
  }

  /** Makes `waiter` wait for each of `ids` that does not already wait for it, and returns those. */
  addWaits(waiter: string, ids: string[]): string[] {
    if (ids.length === 0) return [];
    const above = new Set([this.nodeOf(waiter)]);
    for (const node of above) for (const other of this.waitersOf(node)) above.add(other);
    const safe = ids.filter((id) => !above.has(this.nodeOf(id)));
    for (const id of safe) this.waitersOf(this.nodeOf(id)).push(this.nodeOf(waiter));
    return safe;
  }

  private nodeOf(id: string): string {
    return this.known.get(id) ?? `new ${id}`;
  }

  private waitersOf(node: string): string[] {
    if (!this.waiters.has(node)) {
      const task = node.startsWith('new ') ? undefined : this.board.task(node);
      this.waiters.set(node, task ? waitedForBy(task) : []);
    }
    return this.waiters.get(node) as string[];
  }
}
