import type { Journal } from '../gate/whole-change/journal.js';
import type { AttemptOutcome } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import type { PastAttempts } from '../model/attempts.js';
import type { Task } from '../model/state.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import type { Job } from './job.js';
import type { Workplace } from './workplace.js';

export interface Attempt {
  job: Job;
  holder: Context;
  place: Workplace;
  /** As it was when the agent started, with the edits that the agent was told of. */
  task: Task;
  past: PastAttempts;
  target: Target;
  policy: Policy | null;
  journal: Journal;
  /** The content of the worktree when the agent started. */
  before: string | null;
}

export interface Shortfall {
  outcome: AttemptOutcome;
  text: string;
  evidence?: string;
  /** The worker may have done nothing wrong, so it costs no attempt. */
  isBlameless?: boolean;
}
