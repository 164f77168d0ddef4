// Who may change a worktree. Pure.
import type { Author } from '../../generated/types.js';
import { isHandedOffIn } from '../../ledger/guard-marks.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import type { ResumeAsked, ResumeRequests } from './resume-requests.js';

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
  if (handoff?.status !== 'resumed') return couldBe(visitor, holder);
  const sender = board.entry(handoff.id)?.author;
  const requests =
    holder.worktree === visitor.worktree ? visitor.requests.flatMap((each) => each[handoff.id] ?? []) : [];
  const resumers = callsBehind(holder, requests, sender?.session);
  if (resumers.some(({ by }) => visitor.sessions.includes(by))) return true;
  if (holder.session === null) {
    // The claim names no session, but the guard saw which session asked for it, and that was not this one.
    if (resumers.some(({ overMcp }) => overMcp)) return false;
    const isSender = sender?.session && sender.agent !== holder.agent && visitor.sessions.includes(sender.session);
    if (visitor.agent === null && handoff.origin === 'yield' && isSender) return false;
  }
  return couldBe(visitor, holder);
}

/** The calls that may have made this claim. If several fit, all count, so that the real holder is never locked out. */
function callsBehind(holder: Author, requests: ResumeAsked[], sender: string | null | undefined): ResumeAsked[] {
  const fitting = requests.filter(
    ({ agent, session }) => (agent ?? holder.agent) === holder.agent && (session ?? holder.session) === holder.session,
  );
  const sessionsOf = ({ by, alias, session }: ResumeAsked): string[] =>
    [by, alias, session].filter((id) => typeof id === 'string');
  const { session } = holder;
  if (session === null)
    return fitting.some(({ overMcp }) => overMcp) ? fitting.filter(({ overMcp }) => overMcp) : fitting;
  const named = requests.filter((asked) => sessionsOf(asked).includes(session));
  if (named.length > 0) return fitting.filter((asked) => named.includes(asked));
  // Some agents give their commands another session id than their hooks, so any fitting call may have made the claim.
  // The sender's calls are ruled out: the handoff bears its hook's id, so its commands would have given the claim that
  // id too.
  return fitting.filter((asked) => !(sender && sessionsOf(asked).includes(sender)));
}

/**
 * Whether the visitor lost its claim here and someone else still has the task. Once that worker lets go, it is false.
 */
function wasDisplaced(visitor: Visitor, { state, runs }: Task): boolean {
  if (state !== 'claimed' && state !== 'waiting') return false;
  const index = runs.findLastIndex(({ holder }) => couldBe(visitor, holder));
  const [run, ...later] = index < 0 ? [] : runs.slice(index);
  if (run?.holder.worktree !== visitor.worktree || (visitor.agent === null && run.holder.session === null))
    return false;
  const letGo = later.some(({ outcome }) => ['released', 'blocked', 'done', 'abandoned'].includes(outcome));
  return (run.outcome === 'displaced' || run.outcome === 'set-aside') && !letGo;
}

/**
 * Whether the visitor may be this worker. Sessions decide where both are known, and otherwise the name and worktree.
 */
function couldBe({ agent, sessions, worktree }: Visitor, worker: Author): boolean {
  if (worker.session !== null && sessions.length > 0) return sessions.includes(worker.session);
  return worker.worktree === worktree && (agent ?? worker.agent) === worker.agent;
}
