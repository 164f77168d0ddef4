// What a submission needs now, as `review` and `check` work it out. Nothing of the submission is executed.
import type { Gate } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { type CodeCommit, requireCommit } from '../git/revisions.js';
import { makerOf } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import type { Policy } from '../project/policy-file.js';
import { SubmissionPolicies } from '../project/unattended-policy.js';
import { gateOf, touchedBy } from './gate.js';
import { type ReviewHold, standingHold, suspicionOf } from './holds.js';

export interface Judged {
  target: CodeCommit;
  policy: Policy | null;
  /** Where the change begins. */
  base: string;
  commit: string;
}

/**
 * The gate, with the hold that `run` or `land` has set, or else as much of one as can be foreseen. `tasks` are all whose
 * history counts for the commit.
 */
export async function presentGate(
  git: Git,
  board: Board,
  task: Task,
  judged: Judged,
  tasks: Task[] = [task],
): Promise<{ gate: Gate; hold: ReviewHold }> {
  const policy = await new SubmissionPolicies(git, board, judged.target, judged.policy).of(task);
  const hold = standingHold(board, task, policy) ?? (await foreseenHold(git, board, task, { ...judged, policy }));
  const touched = await touchedBy(git, policy, judged.base, judged.commit);
  return { gate: gateOf(board, tasks, policy, touched, hold), hold };
}

async function foreseenHold(git: Git, board: Board, task: Task, { policy, base, commit }: Judged): Promise<ReviewHold> {
  const maker = makerOf(board, task);
  if (maker === 'person' || base === commit) return { reasons: [] };
  const [before, after] = await Promise.all([requireCommit(git, base), requireCommit(git, commit)]);
  const { reasons } = await suspicionOf(git, policy, { tasks: [task], maker, before, after });
  return { reasons };
}
