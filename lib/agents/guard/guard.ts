// The ownership guard. It stops accidents: an agent that means to get round it can.
import { existsSync } from 'node:fs';
import type { Environment } from '../../git/git.js';
import { type WorktreeLocation, worktreesAround } from '../../git/on-disk.js';
import { sessionHash, worktreeId } from '../../ledger/context.js';
import { guardMarkPath, setGuardMark } from '../../ledger/guard-marks.js';
import { denialText, unreadableText } from './denial.js';
import { readBoard } from './read-board.js';
import { type BackgroundCommand, renewalOf } from './renewal.js';
import { noteResumeRequest, readResumeRequests } from './resume-requests.js';
import type { Effect } from './tool-call.js';
import { isHolder, objectionTo, type Visitor } from './verdict.js';

export interface HookCaller {
  /** Null where the hook's command names none, and the environment shows none. */
  agent: string | null;
  /** A session id that the user set, if any, and then the agent's own. */
  sessions: string[];
  env: Environment;
  now: Date;
}

export interface Ruling {
  denial?: string;
  background: BackgroundCommand[];
}

/** Judges each worktree that the call would touch, wherever the caller stands. */
export async function guard(effect: Effect, caller: HookCaller): Promise<Ruling> {
  const locations = new Map(
    effect.paths.flatMap((path) => [...worktreesAround(path)]).map((each) => [each.root, each]),
  );
  const background: BackgroundCommand[] = [];
  for (const location of locations.values()) {
    const worktree = worktreeId(location);
    // A clone that has never written has handed nothing off.
    if (!worktree) continue;
    const ruling = await ruleOn(location, worktree, effect, caller).catch((error: Error): Ruling => {
      const mark = guardMarkPath(location, worktree);
      const closed = effect.kind === 'change' && existsSync(mark);
      return { denial: closed ? unreadableText(location.root, error.message, mark) : undefined, background: [] };
    });
    background.push(...ruling.background);
    if (ruling.denial) return { denial: ruling.denial, background };
  }
  return { background };
}

async function ruleOn(
  location: WorktreeLocation,
  worktree: string,
  effect: Effect,
  caller: HookCaller,
): Promise<Ruling> {
  const board = await readBoard(location, caller.env);
  const tasks = board?.tasksIn(worktree) ?? [];
  setGuardMark(location, worktree, tasks);
  if (!board || tasks.length === 0) return { background: [] };

  const sessions = caller.sessions.map((session) => sessionHash(session) as string);
  if (effect.kind === 'resume') {
    const { agent = caller.agent, session = null, sessionless } = effect;
    const by = sessions.at(-1);
    const asked = { alias: sessions.at(-2), agent, session: sessionHash(session), overMcp: sessionless };
    if (by) noteResumeRequest(location, worktree, tasks, { by, ...asked });
    return { background: [] };
  }
  const visitor: Visitor = {
    agent: caller.agent,
    sessions,
    worktree,
    requests: readResumeRequests(location, worktree),
  };
  const objection = objectionTo(visitor, board, tasks);
  if (objection) return { denial: denialText(objection, location.root, caller.agent), background: [] };
  // A caller with no name may work under a claim that has no session, but does not renew it: it may not be the holder.
  const held = tasks.filter((task) => isHolder(visitor, board, task) && (caller.agent ?? task.claim?.holder.session));
  return {
    background: held.flatMap((task) => renewalOf(location, task, caller.sessions[0] ?? null, caller.now) ?? []),
  };
}
