// Work made under `run` never lands untested. Where nothing is required of it, the project's own test command stands in.
import type { Git } from '../git/git.js';
import type { CodeCommit } from '../git/revisions.js';
import { makerOf } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import { policyCommand } from '../model/command-line.js';
import type { Task } from '../model/state.js';
import { requiredCommands } from './policy.js';
import { defaultPolicy, type Policy } from './policy-file.js';
import { toolchainAt } from './suggest-policy.js';

/**
 * The policy that judges these tasks' work if that was made under `run`. It is `policy` itself if anything is required of
 * them, or if the target has no test command that we know. The target's files decide, so no worker chooses the command.
 */
export async function unattendedPolicy(
  git: Git,
  target: CodeCommit,
  policy: Policy | null,
  ...tasks: Pick<Task, 'definition'>[]
): Promise<Policy | null> {
  const toolchain = requiredCommands(policy, ...tasks).length === 0 && (await toolchainAt(git, target.commit));
  if (!toolchain) return policy;
  const own = policy ?? defaultPolicy();
  return {
    ...own,
    require: [policyCommand(toolchain.require)],
    setup: own.setup.length === 0 && toolchain.setup ? [policyCommand(toolchain.setup)] : own.setup,
  };
}

/** The policy that judges each submission to one tip of the target. Submissions that are judged alike get the same object. */
export class SubmissionPolicies {
  private readonly git: Git;
  private readonly board: Board;
  private readonly target: CodeCommit;
  private readonly policy: Policy | null;
  private suggested: Promise<Policy | null> | undefined;

  constructor(git: Git, board: Board, target: CodeCommit, policy: Policy | null) {
    this.git = git;
    this.board = board;
    this.target = target;
    this.policy = policy;
  }

  async of(task: Task): Promise<Policy | null> {
    const { git, board, target, policy } = this;
    if (requiredCommands(policy, task).length > 0 || makerOf(board, task) !== 'run') return policy;
    this.suggested ??= unattendedPolicy(git, target, policy, task);
    return this.suggested;
  }
}
