// The target's twin is the branch of the same name on the other side: the user's own where the store is shared, and
// origin's where it is local. Agents and the gate go by the target, so what only the twin has does not count.
import { firstParents, isAncestor } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { firstTip, listFiles } from '../git/revisions.js';
import { shellLine } from '../model/command-line.js';
import { POLICY_FILE } from './policy-file.js';
import type { Target } from './target.js';

export interface Twin {
  /** As a sentence names it. */
  name: string;
  /** How many of its commits the target lacks. */
  ahead: number;
  hasPolicy: boolean;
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
    hasPolicy: (await listFiles(git, tip.commit)).has(POLICY_FILE),
    catchUp: home ? (isDiverged ? `${pull} && ${push}` : push) : pull,
  };
}
