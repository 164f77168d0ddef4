// What `submit` sends to the home remote besides the ledger and the carried commits.

import { invalid, refused } from '../errors.js';
import { assertHookAllows } from '../gate/pre-push.js';
import { readJournal } from '../gate/whole-change/journal.js';
import type { Fingerprint } from '../generated/types.js';
import { type PushOutcome, pushRefs } from '../git/transport.js';
import type { Context } from '../ledger/context.js';
import { pushLargeFiles } from '../ledger/sync/large-files.js';
import { isDispatched } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import type { Target } from '../project/target.js';
import { shortId } from '../views/text.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { earlierBranch, fetchBranch, hasOthersWork } from './pull-requests/branch.js';

/** Returns the branch's name at the remote. It overwrites only what an earlier round of this task pushed, or what a run's mend has taken in. */
export async function pushForPullRequest(
  context: Context,
  board: Board,
  task: Task,
  { head, branch: local }: Fingerprint,
  target: Target,
  { offline }: { offline?: boolean },
): Promise<string> {
  const { home } = target;
  if (!home || offline) throw invalid('usage', '--push needs a home remote, and cannot be used with --offline');
  const { repository } = context;
  const { git } = repository;
  const isFit = local !== null && local !== target.branch && !new SecretVariables(git.env).foundIn(local);
  const earlier = earlierBranch(task);
  let branch = earlier ?? (isFit ? local : `task/${task.name.replaceAll('.', '-')}`);
  const push = async (lease?: string): Promise<PushOutcome> =>
    (
      await pushRefs(git, home.remote, [{ ref: `refs/heads/${branch}`, to: head, lease }], home.timeoutMs)
    )[0] as PushOutcome;
  const commit = head as string;
  const from = (earlier && task.submission?.commit) ?? null;
  await assertHookAllows(context, { remote: home.remote, branch, from, to: commit }, target);
  await pushLargeFiles(repository, home, commit);
  let outcome = await push();
  if (outcome.status === 'outrun' && earlier) {
    const tip = await fetchBranch(context, home, branch);
    const isReplaced = tip?.commit === readJournal(repository, board, task)?.replaced;
    if (tip && (isReplaced || !(await hasOthersWork(git, board, task, tip, target)))) outcome = await push(tip.commit);
  } else if (outcome.status === 'outrun' && isDispatched(board, task)) {
    // The name that the run chose is taken by other work, such as an earlier life of this task.
    branch = `${branch}-${shortId(commit)}`;
    outcome = await push();
  }
  if (outcome.status === 'accepted') return branch;
  if (outcome.status !== 'outrun') throw home.declined(`refs/heads/${branch}`, outcome.detail);
  throw refused('branch-diverged', `cannot push '${branch}': at '${home.remote}' it has commits that HEAD lacks`, {
    data: { branch },
    hint: 'merge them, or push the branch yourself; then submit again',
  });
}
