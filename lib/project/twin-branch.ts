// The target's twin is the branch of the same name on the other side: the user's own where the store is shared, and
// origin's where it is local. Agents and the gate go by the target, so what only the twin has does not count.
import type { Git } from '../git/git.js';
import { firstParents, isAncestor } from '../git/history.js';
import { mergeBase } from '../git/merge.js';
import type { Repository } from '../git/repository.js';
import { firstTip } from '../git/revisions.js';
import { shellLine } from '../model/command-line.js';
import { policyBytes } from './policy.js';
import type { Target } from './target.js';

export interface Twin {
  /** As a sentence names it. */
  name: string;
  /** How many of its commits the target lacks. */
  ahead: number;
  /** Those commits add or change the policy, and the target does not have the result. */
  hasNewPolicy: boolean;
  /** The command that gives the target those commits. */
  catchUp: string;
}

/** Undefined unless the twin has commits that the target lacks. It uses no network. */
export async function twinAhead({ git }: Repository, target: Target): Promise<Twin | undefined> {
  const { home, branch, commit } = target;
  const tip = await firstTip(git, [home ? `refs/heads/${branch}` : `refs/remotes/origin/${branch}`]);
  if (!tip || (await isAncestor(git, tip.commit, commit))) return undefined;
  const pull = shellLine(['git', 'pull', '--rebase', home?.remote ?? 'origin', branch]);
  const push = shellLine(['git', 'push', home?.remote ?? 'origin', branch]);
  const isDiverged = !(await isAncestor(git, commit, tip.commit));
  return {
    name: home ? `your own ${branch}` : `origin/${branch}`,
    ahead: (await firstParents(git, tip.commit, { since: commit })).length,
    hasNewPolicy: await hasNewPolicy(git, tip.commit, commit),
    catchUp: home ? (isDiverged ? `${pull} && ${push}` : push) : pull,
  };
}

/** A twin that is only behind a change of the policy has an old one, not a new one. */
async function hasNewPolicy(git: Git, twin: string, target: string): Promise<boolean> {
  const base = (await mergeBase(git, twin, [target])) ?? target;
  const [policy, ...others] = await Promise.all([twin, base, target].map((commit) => policyBytes(git, commit)));
  return !!policy && !others.some((other) => other?.equals(policy));
}
