// A worker's committed work, with what is known of how it came about.
import type { Git } from '../../git/git.js';
import type { TreeChange } from '../../git/history.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { CodeCommit } from '../../git/revisions.js';
import type { Change } from '../../project/change.js';
import type { GroundCommit } from '../../project/ground.js';
import type { Journal } from './journal.js';

export interface Work {
  git: Git;
  gitDir: string;
  head: CodeCommit;
  target: GroundCommit;
  change: Change;
  /** Where the change begins. */
  base: string;
  /** From `base` to `head`. */
  changes: TreeChange[];
  /** Undefined until a run has started an agent on this task in this worktree. */
  journal: Journal | undefined;
  /** What has moved HEAD since the journal began. */
  moves: ReflogEntry[];
}
