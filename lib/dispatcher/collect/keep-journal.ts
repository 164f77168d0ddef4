// Keeps the journal of a worktree while an agent works there.
import { firstClaimOf, type Journal, readJournal, savedAt, saveJournal } from '../../gate/whole-change/journal.js';
import { readStashes } from '../../gate/whole-change/stashes.js';
import { readHead } from '../../git/content.js';
import { withoutHooks } from '../../git/hooks.js';
import { readReflog } from '../../git/reflog.js';
import type { Repository } from '../../git/repository.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import { watchStash } from './stash-watch.js';

/** The task's journal in this worktree. A new one starts from `base`. */
export async function openJournal(repository: Repository, board: Board, task: Task, base: string): Promise<Journal> {
  const known = readJournal(repository, board, task);
  if (known) return known;
  const git = withoutHooks(repository);
  const { commit, branch } = await readHead(git);
  const head = commit as string;
  let reflog = await readReflog(git, 'HEAD');
  if (reflog.length === 0) {
    // git adds to a reflog that exists, even where it is set to keep none.
    await git.bytes(['update-ref', '--create-reflog', '-m', 'handoff: start', 'HEAD', head]);
    reflog = await readReflog(git, 'HEAD');
  }
  return {
    firstClaim: firstClaimOf(board, task),
    head,
    branch,
    reflogLength: reflog.length,
    base,
    mendedMoves: 0,
    attempts: [],
    stashes: [],
    reported: [],
    conflicts: [],
  };
}

/** Runs an agent. If it shares the repository's stash, that is watched meanwhile, since an entry that is popped leaves no trace. */
export async function duringAttempt<Result>(
  repository: Repository,
  journal: Journal,
  { sharesStash }: { sharesStash: boolean },
  runAgent: () => Promise<Result>,
): Promise<Result> {
  journal.hookOutput = undefined;
  // The clock that stamps files runs a few milliseconds behind, so the start is read from a file too.
  saveJournal(repository, journal);
  journal.attempts.push({ start: savedAt(repository), end: null });
  const look = async (): Promise<void> => {
    const stashes = await readStashes(repository.git, repository.gitDir).catch(() => []);
    journal.stashes.push(...stashes.filter(({ commit }) => !journal.stashes.some((each) => each.commit === commit)));
    saveJournal(repository, journal);
  };
  let looking = look();
  const lookAgain = (): void => {
    // The agent may have removed its worktree, which the judging of its attempt finds.
    looking = looking.then(look).catch(() => {});
  };
  const stopWatching = sharesStash ? watchStash(repository, lookAgain) : undefined;
  try {
    await looking;
    return await runAgent();
  } finally {
    stopWatching?.();
    await looking;
  }
}

/** Returns whether the latest attempt was still open, as it is when a run was stopped before it had judged the attempt. */
export function closeAttempt(journal: Journal): boolean {
  const attempt = journal.attempts.at(-1);
  if (!attempt || attempt.end !== null) return false;
  attempt.end = Date.now();
  return true;
}
