// Brings a pull request's branch up to the target, with no worker.
import { refused } from '../../errors.js';
import { inertMessage } from '../../forges/inert-text.js';
import type { Checker } from '../../gate/checker.js';
import { findPrePushHook, runPrePushHook } from '../../gate/pre-push.js';
import { RUN_TRAILER } from '../../git/commit-work.js';
import { committerSettings, writeCommit } from '../../git/merge.js';
import { type PushOutcome, pushRefs } from '../../git/transport.js';
import { makerOf } from '../../model/authorship.js';
import { endOfOutput } from '../../views/output-text.js';
import { rebase } from '../commits.js';
import type { Head, Scene } from './survey.js';

/**
 * Rebases it if that takes out the commits of landed work and rewrites nobody else's. Otherwise it merges the target in.
 * If someone pushes meanwhile, nothing changes.
 */
export async function updateBranch(scene: Scene, checker: Checker, branch: string, head: Head): Promise<void> {
  const { context, git, board, task, target, policy } = scene;
  const { tree } = head.merged;
  const { user: committer, sign } = await committerSettings(git);
  const authors = new Set(head.change.commits.map(({ author }) => author.email));
  const mayRebase = !head.isEdited && authors.size <= 1 && head.change.underlying.length > 0;
  const committing = { git, board, committer, sign, reword: inertMessage };
  const rebased = mayRebase && (await rebase(committing, task, head.change, target, tree));
  const message = `Merge ${target.name}\n\n${RUN_TRAILER}\n`;
  const merge = { tree, parents: [head.commit, target.commit], message, author: committer, committer, sign };
  const to = rebased || (await writeCommit(git, merge));

  const { remote, timeoutMs } = target.home;
  const hook = await findPrePushHook(context.repository);
  if (hook) {
    await checker.turnTo([makerOf(board, task)], policy);
    const refusal = await checker.inCleanCheckout(
      { commit: to, tree },
      policy,
      { what: 'the pre-push hook' },
      (checkout, options) =>
        runPrePushHook(context, checkout, hook, { remote, branch, from: head.commit, to }, options),
    );
    if (refusal) {
      throw refused('hook-refused', `the project's pre-push hook refuses '${branch}' with ${target.name} in it`, {
        data: { hook: 'pre-push', output: endOfOutput(refusal.check.output) },
        hint: 'update the branch by hand',
      });
    }
  }
  const ref = `refs/heads/${branch}`;
  const outcomes = await pushRefs(context.repository.git, remote, [{ ref, to, lease: head.commit }], timeoutMs);
  const { status, detail } = outcomes[0] as PushOutcome;
  if (status === 'declined') throw target.home.declined(ref, detail);
  if (status !== 'accepted' && status !== 'outrun') throw target.home.unreachable(detail);
}
