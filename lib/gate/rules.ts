// The rules by which a change needs an approval. Each is one descriptor, and pure.
import type { Concern, HoldReason } from '../generated/types.js';
import { POLICY_FILE } from '../project/policy-file.js';
import { listOf, plural } from '../views/text.js';

/** What the rules know of a change. */
export interface GateFacts {
  /** How many approvals the policy asks of every change. */
  asked: number;
  changesPolicy: boolean;
  protectedPaths: string[];
  /** The run that made it has a reviewer. */
  isReviewAsked: boolean;
  /** How the task's workers lowered its own requirements. */
  weakened: Concern[];
  /** What `run` or `land` found when it examined an agent's work. */
  held: HoldReason[];
}

interface GateRule {
  /** A reviewer may be an agent. */
  approver: 'reviewer' | 'person';
  /** Why the change needs an approval. None means that the rule does not apply. */
  reasons(facts: GateFacts): string[];
}

/** In the order in which a reviewer reads the reasons. */
const RULES: Record<string, GateRule> = {
  held: {
    approver: 'reviewer',
    reasons: ({ held }) => held.map(({ reason }) => reason),
  },
  approvals: {
    approver: 'reviewer',
    reasons: ({ asked }) => (asked > 0 ? [`the policy asks for ${plural(asked, 'approval')}`] : []),
  },
  policy: {
    approver: 'person',
    reasons: ({ changesPolicy }) => (changesPolicy ? [`it changes ${POLICY_FILE}`] : []),
  },
  protect: {
    approver: 'person',
    reasons: ({ protectedPaths: paths }) => (paths.length > 0 ? [`it changes protected paths: ${listOf(paths)}`] : []),
  },
  'run-review': {
    approver: 'reviewer',
    reasons: ({ isReviewAsked }) => (isReviewAsked ? ['its run asked for a review'] : []),
  },
  weakened: {
    approver: 'reviewer',
    reasons: ({ weakened }) => weakened.map(({ agent, text }) => `'${agent}' ${text}`),
  },
};

export function applyRules(facts: GateFacts): { approvals: number; reasons: string[]; needsPerson: boolean } {
  const applying = Object.values(RULES).filter((rule) => rule.reasons(facts).length > 0);
  return {
    approvals: Math.max(facts.asked, applying.length > 0 ? 1 : 0),
    reasons: applying.flatMap((rule) => rule.reasons(facts)),
    needsPerson: applying.some(({ approver }) => approver === 'person'),
  };
}
