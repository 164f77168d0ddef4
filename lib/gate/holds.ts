// Why an agent's work must wait for a reviewer although its own checks pass. The target's own version of the tests is run
// against the new code, so that an edit of a test cannot hide what the change broke.
import type { Failure } from '../checkouts/check-run.js';
import type { HoldReason } from '../generated/types.js';
import type { Git } from '../git/git.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Maker } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { liveSubmission } from '../model/stage.js';
import type { Task } from '../model/state.js';
import { requiredCommands } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import { listOf } from '../views/text.js';
import { withGlobs } from './pathspecs.js';
import { inspectChange, type Trial } from './yardstick/inspect.js';

/** What a submission is held for. `id` is the envelope that says so, once there is one. */
export interface ReviewHold {
  id?: string;
  reasons: HoldReason[];
}

/** The work of one task, or of several that land together. */
export interface AgentsWork {
  tasks: Task[];
  maker: Maker;
  before: CodeCommit;
  after: CodeCommit;
}

/** What can be told without executing anything, and the trial that would tell the rest. */
export interface Suspicion {
  reasons: HoldReason[];
  trial?: Trial;
}

const MOST_PATHS = 50;

const UNTESTED: HoldReason = {
  rule: 'untested',
  reason: "it was made under 'run', and no command tests it",
  paths: [],
  evidence: null,
};

export async function suspicionOf(git: Git, policy: Policy | null, work: AgentsWork): Promise<Suspicion> {
  const { tasks, maker, before, after } = work;
  if (maker === 'person') return { reasons: [] };
  const commands = requiredCommands(policy, ...tasks);
  const tests = policy?.tests.flatMap(withGlobs) ?? [];
  const { findings, trial } = await inspectChange(git, { before, after, commands, tests });
  const reasons = findings.map((each) => ({ ...each, paths: each.paths.slice(0, MOST_PATHS), evidence: null }));
  if (commands.length > 0) return { reasons, trial };
  return { reasons: maker === 'run' ? [UNTESTED, ...reasons] : reasons };
}

/** The caller adds the evidence, once it has stored the failed run. */
export function failedTrialReason({ paths }: Trial, { check, how }: Failure): HoldReason {
  return {
    rule: 'target-tests',
    reason: `'${commandText(check.command)}' ${how} with the target's own version of ${listOf(paths)}`,
    paths: paths.slice(0, MOST_PATHS),
    evidence: null,
  };
}

/**
 * The hold on a task's submission, approved or not. It lasts when the target moves, so that one review is enough. Only a
 * hold on untested work lapses, once a command is required: the work is then examined afresh.
 */
export function standingHold(board: Board, task: Task, policy: Policy | null): ReviewHold | undefined {
  const submission = liveSubmission(task);
  if (!submission) return undefined;
  const history = board.effectiveHistory(task.uid);
  const entry = history.findLast(({ annotations }) => annotations?.held?.submission === submission.id);
  const reasons = entry?.annotations?.held?.reasons;
  if (!reasons) return undefined;
  const hasLapsed = reasons.some(({ rule }) => rule === UNTESTED.rule) && requiredCommands(policy, task).length > 0;
  return hasLapsed ? undefined : { id: entry.id, reasons };
}
