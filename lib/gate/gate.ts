// How many approvals a change needs, and from whom.
import type { Gate } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { changedPaths } from '../git/merge.js';
import { dispatchTerms } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { concernsOf } from '../model/concerns.js';
import type { Task } from '../model/state.js';
import { POLICY_FILE, type Policy } from '../project/policy-file.js';
import { type ReviewHold, standingHold } from './holds.js';
import { withGlobs } from './pathspecs.js';
import { applyRules } from './rules.js';

/** What a change touches that only a person may approve. */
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

/**
 * `touched` is null for a change that adds nothing to the target, and so has no code to review. `hold` is by default the one
 * that stands on the first task's submission.
 */
export function gateOf(
  board: Board,
  tasks: Task[],
  policy: Policy | null,
  touched: Touched | null,
  hold: ReviewHold | undefined = touched && tasks[0] ? standingHold(board, tasks[0], policy) : undefined,
): Gate {
  const concerns = policy ? tasks.flatMap((task) => concernsOf(board, task)) : [];
  const weakened = concerns.filter(({ kind }) => kind === 'weakened');
  const { approvals, reasons, needsPerson } = applyRules({
    asked: touched ? (policy?.approvals ?? 0) : 0,
    changesPolicy: touched?.policyFile ?? false,
    protectedPaths: touched?.protectedPaths ?? [],
    isReviewAsked: tasks.some(({ uid }) => dispatchTerms(board.effectiveHistory(uid)).review),
    weakened,
    held: hold?.reasons ?? [],
  });
  return {
    approvals,
    reviewers: reviewerKeys(board, policy),
    since: weakened.at(-1)?.envelope ?? null,
    reasons,
    ...(needsPerson && { person: true }),
    ...(hold?.id && { hold: hold.id }),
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
