// How many approvals a change needs, and from whom.
import type { Gate } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { changedPaths } from '../git/merge.js';
import { dispatchTerms } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { concernsOf } from '../model/concerns.js';
import type { Task } from '../model/state.js';
import { POLICY_FILE, type Policy } from '../project/policy-file.js';
import { listOf, plural } from '../views/text.js';

/** What a change touches that always needs an approval. */
export interface Touched {
  policyFile: boolean;
  protectedPaths: string[];
}

export async function touchedBy(git: Git, policy: Policy | null, from: string, to: string): Promise<Touched> {
  // Asked apart, so that no excluding pathspec can take the policy file out.
  const [own, protectedPaths] = await Promise.all([
    changedPaths(git, from, to, [`:(icase)${POLICY_FILE}`]),
    policy?.protect.length ? changedPaths(git, from, to, policy.protect.flatMap(withGlobs)) : [],
  ]);
  return { policyFile: own.length > 0, protectedPaths };
}

/** In a plain pathspec, two stars and a slash need at least one folder. People mean them as .gitignore does. */
function withGlobs(pathspec: string): string[] {
  if (pathspec.startsWith(':') || !pathspec.includes('**')) return [pathspec];
  return [pathspec, `:(glob)${pathspec}`, `:(glob)${pathspec.replace(/\/$/, '')}/**`];
}

/** `touched` is null for a change that adds nothing to the target, and so has no code to review. */
export function gateOf(board: Board, tasks: Task[], policy: Policy | null, touched: Touched | null): Gate {
  const asked = touched ? (policy?.approvals ?? 0) : 0;
  const histories = tasks.map(({ uid }) => board.effectiveHistory(uid));
  const weakened = policy
    ? tasks
        .flatMap((task, index) => concernsOf(board, task, histories[index]))
        .filter(({ kind }) => kind === 'weakened')
    : [];
  const reasons = [
    asked > 0 && `the policy asks for ${plural(asked, 'approval')}`,
    touched?.policyFile && `it changes ${POLICY_FILE}`,
    touched?.protectedPaths[0] && `it changes protected paths: ${listOf(touched.protectedPaths)}`,
    histories.some((history) => dispatchTerms(history).review) && 'its run asked for a review',
    ...weakened.map(({ agent, text }) => `'${agent}' ${text}`),
  ].filter((reason) => typeof reason === 'string');
  return {
    approvals: Math.max(asked, reasons.length > 0 ? 1 : 0),
    reviewers: reviewerKeys(board, policy),
    since: weakened.at(-1)?.envelope ?? null,
    reasons,
  };
}

/** Null lets any key approve. A name that no key has lets none. */
export function reviewerKeys(board: Board, policy: Policy | null): string[] | null {
  if (!policy?.reviewers.length) return null;
  const named = board
    .keys()
    .filter(({ name, fingerprint }) => [name, fingerprint].some((each) => policy.reviewers.includes(each)));
  return named.map(({ fingerprint }) => fingerprint);
}
