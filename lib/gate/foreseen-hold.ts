// The hold on a submitted commit, as a reader works it out with nothing executed.
import type { Git } from '../git/git.js';
import { type CodeCommit, requireCommit } from '../git/revisions.js';
import { makerOf } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import type { Policy } from '../project/policy-file.js';
import { SubmissionPolicies } from '../project/unattended-policy.js';
import { type ReviewHold, standingHold, suspicionOf } from './holds.js';

export interface Judged {
  target: CodeCommit;
  /** The target's own. */
  policy: Policy | null;
  /** Where the change begins. */
  base: string;
  commit: string;
}

/** The hold that `run` or `land` has set on a submission, or else as much of one as can be foreseen. */
export async function holdOn(git: Git, board: Board, task: Task, judged: Judged): Promise<ReviewHold> {
  const maker = makerOf(board, task);
  if (maker === 'person') return { reasons: [] };
  const policy = await new SubmissionPolicies(git, board, judged.target, judged.policy).of(task);
  const standing = standingHold(board, task, policy);
  if (standing) return standing;
  const [before, after] = await Promise.all([requireCommit(git, judged.base), requireCommit(git, judged.commit)]);
  if (before.tree === after.tree) return { reasons: [] };
  const { reasons } = await suspicionOf(git, policy, { tasks: [task], maker, before, after });
  return { reasons };
}
