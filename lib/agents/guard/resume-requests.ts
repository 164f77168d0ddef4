// A claim does not always name the session that made it: `resume` may have had --as or --session, or come over MCP.
// The guard sees the call before it runs, so it notes who asked for each waiting handoff, and knows the holder by that.
// Each call appends a line, so two at the same moment are both kept.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ignoring, savePrivateFile } from '../../files.js';
import type { WorktreeLocation } from '../../git/on-disk.js';
import { privatePath } from '../../ledger/context.js';
import { isHandedOffIn } from '../../ledger/guard-marks.js';
import type { Task } from '../../model/state.js';

export interface ResumeAsked {
  /** The hash of the session that made the call. */
  by: string;
  /** The hash of a session id that the user set in place of that one. */
  alias?: string;
  /** The name and session hash that the claim will bear, where the call shows them. */
  agent: string | null;
  session: string | null;
  /** Also true for the shell of an agent that gives its commands no session id. */
  overMcp: boolean;
}

/** For each call, by handoff id. */
export type ResumeRequests = Record<string, ResumeAsked | undefined>[];

/** With this many calls on file, those for handoffs that have ended are dropped. */
const PRUNE_AT = 64;

export function readResumeRequests(location: WorktreeLocation, worktree: string): ResumeRequests {
  const path = requestsFile(location, worktree);
  try {
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
    return lines.flatMap(requestIn);
  } catch {
    // Without this file, the guard goes by the claim alone.
    return [];
  }
}

function requestIn(line: string): ResumeRequests {
  try {
    return line ? [{ ...JSON.parse(line) }] : [];
  } catch {
    return [];
  }
}

/**
 * Records who asks to resume the waiting handoffs. A resumed one is skipped, so its sender cannot get back in by
 * asking.
 */
export function noteResumeRequest(
  location: WorktreeLocation,
  worktree: string,
  tasks: Task[],
  asked: ResumeAsked,
): void {
  const handoffs = tasks.flatMap((task) => (isHandedOffIn(worktree, task) && task.handoff) || []);
  const waiting = handoffs.filter(({ status }) => status === 'waiting');
  if (waiting.length === 0) return;
  const path = requestsFile(location, worktree);
  const lineOf = (request: object): string => `\n${JSON.stringify(request)}`;
  const earlier = readResumeRequests(location, worktree);
  ignoring([], () => {
    if (earlier.length >= PRUNE_AT) {
      const open = earlier.filter((request) => handoffs.some(({ id }) => request[id]));
      savePrivateFile(path, open.map(lineOf).join(''), { durable: false });
    }
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, lineOf(Object.fromEntries(waiting.map(({ id }) => [id, asked]))), { mode: 0o600 });
  });
}

function requestsFile(location: WorktreeLocation, worktree: string): string {
  return privatePath(location, 'guard', 'resumes', worktree);
}
