// Who may change a worktree. Pure.
import type { Author } from '../../generated/types.js';
import { isHandedOffIn } from '../../ledger/guard-marks.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import type { ResumeRequests } from './resume-requests.js';

/** The caller as a hook knows it. Worktree ids differ between clones, so the key need not be read. */
export interface Visitor {
  agent: string | null;
  /** The hashes of the agent's own session id and of any that the user set in its place. */
  sessions: string[];
  worktree: string;
  requests: ResumeRequests;
}

export interface Objection {
  reason: 'waiting' | 'resumed' | 'displaced';
  task: Task;
}

/** `tasks` are those of the visitor's worktree. */
export function objectionTo(visitor: Visitor, board: Board, tasks: Task[]): Objection | undefined {
  const handedOff = tasks.filter((task) => isHandedOffIn(visitor.worktree, task));
  const waiting = handedOff.find(({ handoff }) => handoff?.status === 'waiting');
  if (waiting) return { reason: 'waiting', task: waiting };
  const held = tasks.filter((task) => isHolder(visitor, board, task));
  // Holding any one of several resumed handoffs is enough, or their holders would lock each other out.
  if (handedOff[0] && !handedOff.some((task) => held.includes(task))) return { reason: 'resumed', task: handedOff[0] };
  const lost = held.length === 0 ? tasks.find((task) => wasDisplaced(visitor, task)) : undefined;
  return lost && { reason: 'displaced', task: lost };
}

export function isHolder(visitor: Visitor, board: Board, { claim, handoff }: Task): boolean {
  if (!claim) return false;
  const { holder } = claim;
  const resumed = handoff?.status === 'resumed' ? handoff : undefined;
  const asked = resumed && visitor.requests[resumed.id];
  const fits =
    asked &&
    holder.worktree === visitor.worktree &&
    (asked.agent ?? holder.agent) === holder.agent &&
    (asked.session ?? holder.session) === holder.session;
  if (fits && visitor.sessions.includes(asked.by)) return true;
  if (holder.session === null && resumed) {
    // The claim names no session, but the call that made it did.
    if (fits && asked.overMcp) return false;
    const sender = board.entry(resumed.id)?.author;
    const isSender = sender?.session && sender.agent !== holder.agent && visitor.sessions.includes(sender.session);
    if (visitor.agent === null && resumed.origin === 'yield' && isSender) return false;
  }
  return couldBe(visitor, holder);
}

/** The stop lasts while someone else has the task, and ends for good once it has been let go. */
function wasDisplaced(visitor: Visitor, { state, runs }: Task): boolean {
  if (state !== 'claimed' && state !== 'waiting') return false;
  const index = runs.findLastIndex(({ holder }) => couldBe(visitor, holder));
  const [run, ...later] = index < 0 ? [] : runs.slice(index);
  if (run?.holder.worktree !== visitor.worktree || (visitor.agent === null && run.holder.session === null))
    return false;
  const letGo = later.some(({ outcome }) => ['released', 'blocked', 'done', 'abandoned'].includes(outcome));
  return (run.outcome === 'displaced' || run.outcome === 'set-aside') && !letGo;
}

/** A session is the same worker under any name. Where either is unknown, the name and the worktree must do. */
function couldBe({ agent, sessions, worktree }: Visitor, worker: Author): boolean {
  if (worker.session !== null && sessions.length > 0) return sessions.includes(worker.session);
  return worker.worktree === worktree && (agent ?? worker.agent) === worker.agent;
}
