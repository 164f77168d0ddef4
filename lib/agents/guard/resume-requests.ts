// A claim does not always name the session that made it: `resume` may have had --as or --session, or come over MCP.
// The guard sees the call before it runs, so it notes who last asked for each waiting handoff, and knows the holder
// by that.
import { existsSync, readFileSync } from 'node:fs';
import { ignoring, savePrivateFile } from '../../files.js';
import type { WorktreeLocation } from '../../git/on-disk.js';
import { privatePath } from '../../ledger/context.js';
import { isHandedOffIn } from '../../ledger/guard-marks.js';
import type { Task } from '../../model/state.js';

export interface ResumeAsked {
  /** The hash of the session that made the call. */
  by: string;
  /** The name and session hash that the claim will bear, where the call shows them. */
  agent: string | null;
  session: string | null;
  /** Also true for the shell of an agent that gives its commands no session id. */
  overMcp: boolean;
}

/** By handoff id. */
export type ResumeRequests = Record<string, ResumeAsked | undefined>;

export function readResumeRequests(location: WorktreeLocation, worktree: string): ResumeRequests {
  const path = requestsFile(location, worktree);
  try {
    return existsSync(path) ? { ...JSON.parse(readFileSync(path, 'utf8')) } : {};
  } catch {
    // The claim alone then says who the holder is.
    return {};
  }
}

/** Asking for a handoff that is already resumed changes nothing, so its sender cannot get back in this way. */
export function noteResumeRequest(
  location: WorktreeLocation,
  worktree: string,
  tasks: Task[],
  asked: ResumeAsked,
): void {
  const handoffs = tasks.flatMap((task) => (isHandedOffIn(worktree, task) && task.handoff) || []);
  if (!handoffs.some(({ status }) => status === 'waiting')) return;
  const earlier = readResumeRequests(location, worktree);
  const requests = Object.fromEntries(
    handoffs.map(({ id, status }) => [id, status === 'waiting' ? asked : earlier[id]]),
  );
  ignoring([], () => savePrivateFile(requestsFile(location, worktree), JSON.stringify(requests), { durable: false }));
}

function requestsFile(location: WorktreeLocation, worktree: string): string {
  return privatePath(location, 'guard', 'resumes', worktree);
}
