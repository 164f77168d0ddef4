// The steps that every change of ownership is made of.
import type { ErrorCode } from '../../error-codes.js';
import { type HandoffError, refused } from '../../errors.js';
import type { TaskState } from '../../generated/types.js';
import type { Claim, Entry, EntryOf, Run, Task } from '../state.js';

/** The fence: an act counts only under the very claim that it names. */
export function assertHolder(task: Task, { author }: Entry, claimId: string | undefined): Claim {
  const { claim } = task;
  if (claim && claim.id === claimId && claim.holder.key === author.key && claim.holder.agent === author.agent) {
    return claim;
  }
  throw refused(
    'claim-lost',
    `the claim that '${author.agent}' had on '${task.name}' has ended: it ${standing(task, { exact: true })}`,
    {
      data: { task: task.name },
    },
  );
}

export function assertUnchanged(task: Task, ownership: string | undefined): void {
  if (task.ownership === ownership) return;
  throw refused('ownership-changed', `'${task.name}' changed hands first: it ${standing(task, { exact: true })}`, {
    data: { task: task.name },
  });
}

export function assertState(task: Task, verb: string, ...states: TaskState[]): void {
  if (!states.includes(task.state)) throw wrongState(task, verb);
}

export function wrongState(task: Task, verb: string): HandoffError {
  const { name, state, claim } = task;
  const ways: Record<TaskState, [code: ErrorCode, hint: string]> = {
    open: ['not-claimed', `run 'git handoff claim ${name}'`],
    claimed: ['already-claimed', `to displace the holder, run 'git handoff claim ${name} --takeover --reason TEXT'`],
    waiting: ['handoff-waiting', `run 'git handoff resume ${name}', or withdraw it with 'git handoff close ${name}'`],
    blocked: ['task-blocked', `run 'git handoff claim ${name}' or 'git handoff reopen ${name}'`],
    done: ['task-ended', `run 'git handoff reopen ${name}'`],
    abandoned: ['task-ended', `run 'git handoff reopen ${name}'`],
  };
  const [code, hint] = ways[state];
  return refused(code, `cannot ${verb} '${name}': it ${standing(task)}`, {
    hint,
    data: { task: name, state, holder: claim?.holder.agent ?? null },
  });
}

/** A task's state in words that complete "it …". With `exact`, they tell two claims of one agent apart. */
export function standing({ claim, state, handoff }: Task, { exact = false } = {}): string {
  const generation = exact ? `generation ${claim?.generation}, ` : '';
  if (claim) return `is held by '${claim.holder.agent}' (${generation}until ${claim.expiresAt})`;
  if (state === 'waiting') return `is handed off, and waits for ${handoff?.to ? `'${handoff.to}'` : 'anyone'}`;
  return state === 'open' ? 'is not claimed' : `is ${state}`;
}

export function startRun(task: Task, entry: EntryOf<'claim' | 'resume'>): void {
  const { generation, branch, expiresAt } = entry.body;
  if (generation !== task.generation + 1) throw refused('wrong-generation', `generation ${generation} is out of turn`);
  endRun(task, entry, 'displaced', 'claimed');
  task.claim = { id: entry.id, holder: entry.author, generation, branch, renewedAt: entry.time, expiresAt };
  task.generation = generation;
  task.branch = branch;
}

/** Ends the claim, if there is one, with its evidence and its handoff, and puts the task in its next state. */
export function endRun(task: Task, entry: Entry, outcome: Run['outcome'], state: TaskState): void {
  if (task.claim) {
    const { id, holder, generation, branch } = task.claim;
    task.runs.push({ id, holder, generation, branch, outcome });
  }
  if (task.handoff) task.handoff.status = 'closed';
  task.state = state;
  task.ownership = entry.id;
  task.claim = null;
  task.observations = [];
  task.block = null;
  task.result = null;
}
