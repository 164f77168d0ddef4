// Whether a caller is the holder. This runs at admission only: a replay knows claims by their envelope id.
import { refused } from '../errors.js';
import type { Author } from '../generated/types.js';
import { standing, wrongState } from './rules/claims.js';
import type { Claim, Run, Task } from './state.js';

/** Key and agent must match, and so must the session, or the worktree where either session is unknown. */
export function isSameWorker(one: Author, other: Author): boolean {
  if (!isSameAgent(one, other)) return false;
  if (one.session && other.session) return one.session === other.session;
  return one.worktree !== null && one.worktree === other.worktree;
}

export function isSameAgent(one: Author, other: Author): boolean {
  return one.key === other.key && one.agent === other.agent;
}

export function holds(caller: Author, task: Pick<Task, 'claim'>): boolean {
  return task.claim !== null && isSameWorker(caller, task.claim.holder);
}

/** The caller's latest claim on a task, if it was displaced or set aside. */
export function lostRun(caller: Author, task: Task): Run | undefined {
  const run = task.runs.findLast(({ holder }) => isSameWorker(caller, holder));
  return run?.outcome === 'displaced' || run?.outcome === 'set-aside' ? run : undefined;
}

/** Returns the claim under which the caller may act, or throws. */
export function requireHolder(caller: Author, task: Task, verb: string, generation?: number): Claim {
  const { claim, name } = task;
  const data = { task: name, holder: claim?.holder.agent ?? null, generation: claim?.generation ?? null };
  const lost = holds(caller, task) ? undefined : lostRun(caller, task);
  if (lost) {
    const fate = lost.outcome === 'displaced' ? 'displaced' : 'set aside';
    throw refused('claim-lost', `cannot ${verb} '${name}': your claim was ${fate}, and the task ${standing(task)}`, {
      data,
      hint: `run 'git handoff log ${name}' to see what happened\nto take it up again: ${wrongState(task, verb).hint}`,
    });
  }
  if (!claim) throw wrongState(task, verb);
  if (generation !== undefined && generation !== claim.generation) {
    throw refused(
      'wrong-generation',
      `cannot ${verb} '${name}' at generation ${generation}: it ${standing(task, { exact: true })}`,
      {
        data,
      },
    );
  }
  const sameAgent = isSameAgent(caller, claim.holder);
  if (holds(caller, task) || (sameAgent && generation !== undefined)) return claim;
  const elsewhere = caller.key === claim.holder.key ? ' in another session or worktree' : ' on another machine';
  const where = caller.agent === claim.holder.agent ? elsewhere : '';
  throw refused('not-holder', `cannot ${verb} '${name}' as '${caller.agent}': it ${standing(task)}${where}`, {
    data,
    hint: sameAgent
      ? `if that claim is yours, add '--generation ${claim.generation}'`
      : `to displace the holder, run 'git handoff claim ${name} --takeover --reason TEXT'`,
  });
}
