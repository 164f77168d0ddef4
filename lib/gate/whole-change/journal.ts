// What a run remembers of the attempts at one task in one worktree. It lies in the worktree's git folder, where the agent's
// own `submit` finds it too, and so outlives a kill of the run.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readSavedJson, savePrivateFile } from '../../files.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Repository } from '../../git/repository.js';
import { firstDispatch } from '../../model/attempts.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';

const FILE = 'handoff-attempts';

export interface Journal {
  /** The id of the task's first claim by a run. It tells this work from what the worktree was used for before. */
  firstClaim: string;
  /** HEAD and its branch before the first attempt here. */
  head: string;
  branch: string | null;
  /** How many entries HEAD's reflog had then. */
  reflogLength: number;
  /** The latest tip of the target that the files were known to have. */
  base: string;
  /** How many of the later entries came before the run last brought the work into step with the target. */
  mendedMoves: number;
  /** When an agent was at work, in milliseconds since 1970. The last has no end until its attempt is judged. */
  attempts: { start: number; end: number | null }[];
  /** Every stash that the repository was seen to have meanwhile, whoever made it. */
  stashes: ReflogEntry[];
  /** The commits and stashes that have been reported, and need not be again. */
  reported: string[];
  /** The paths that merges by the run have left in conflict. */
  conflicts: string[];
  /** The tip of its pull request, once a mend has had to replace other people's commits. The work has all that they changed. */
  replaced?: string;
  /** What the hook said that refused the latest attempt. */
  hookOutput?: string;
  /** The reply of an attempt that fell short, with a mark of what the task asked for then. */
  account?: { asked: string; reply: string };
}

export function firstClaimOf(board: Board, task: Task): string {
  return firstDispatch(board.effectiveHistory(task.uid))?.id ?? task.uid;
}

export function readJournal({ gitDir }: Repository, board: Board, task: Task): Journal | undefined {
  const journal = readSavedJson<Journal>(join(gitDir, FILE));
  return journal?.firstClaim === firstClaimOf(board, task) ? journal : undefined;
}

export function saveJournal({ gitDir }: Repository, journal: Journal): void {
  savePrivateFile(join(gitDir, FILE), JSON.stringify(journal));
}

/** When the journal was last saved, by the clock that stamps the worktree's files. */
export function savedAt({ gitDir }: Repository): number {
  return statSync(join(gitDir, FILE)).ctimeMs;
}
