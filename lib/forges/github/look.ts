// The state of many pull requests, for one point of GitHub's quota.
import { z } from 'zod';
import { COMMIT, listOf, obstacles, versionOf } from '../common.js';
import type { CheckState, Obstacle, PullRequest } from '../forge.js';
import { onRepository, type Query } from './graphql.js';

/** GitHub works out for each whether it can be merged, and ends a query that takes ten seconds. */
const PER_QUERY = 25;

const FRAGMENT = `fragment State on PullRequest {
  number url title body state isDraft updatedAt headRefName headRefOid baseRefName mergeCommit { oid }
  mergeable mergeStateStatus reviewDecision isInMergeQueue totalCommentsCount reviews { totalCount }
  commits(last: 1) { nodes { commit { oid statusCheckRollup {
    state contexts { checkRunCountsByState { state count } statusContextCountsByState { state count } }
  } } } }
}`;

const STATE = z.object({
  number: z.number(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isDraft: z.boolean(),
  updatedAt: z.string(),
  headRefName: z.string(),
  headRefOid: COMMIT,
  baseRefName: z.string(),
  mergeCommit: z.object({ oid: COMMIT }).nullable(),
  mergeable: z.string(),
  mergeStateStatus: z.string(),
  reviewDecision: z.string().nullable(),
  isInMergeQueue: z.boolean(),
  totalCommentsCount: z.number().nullable(),
  reviews: z.unknown(),
  commits: z.object({
    nodes: listOf(
      z.object({
        commit: z.object({
          oid: COMMIT,
          statusCheckRollup: z.object({ state: z.string(), contexts: z.unknown() }).nullable(),
        }),
      }),
    ),
  }),
});

const STATES = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const;

export async function lookAt(query: Query, numbers: number[]): Promise<Map<number, PullRequest>> {
  const found = new Map<number, PullRequest>();
  const wanted = [...new Set(numbers)];
  for (let start = 0; start < wanted.length; start += PER_QUERY) {
    const fields = wanted.slice(start, start + PER_QUERY).map((n) => `n${n}: pullRequest(number: ${n}) { ...State }`);
    const shape = z.object({ repository: z.record(z.string(), STATE.nullable()) });
    const { repository } = await query(`${onRepository(fields.join(' '))} ${FRAGMENT}`, {}, shape);
    for (const seen of Object.values(repository)) if (seen) found.set(seen.number, pullRequestOf(seen));
  }
  return found;
}

export function stateOfStatus(state: string): CheckState {
  if (/^success$/i.test(state)) return 'passed';
  return /^(failure|error)$/i.test(state) ? 'failed' : 'pending';
}

function pullRequestOf(seen: z.infer<typeof STATE>): PullRequest {
  const rollup = seen.commits.nodes.find(({ commit }) => commit.oid === seen.headRefOid)?.commit.statusCheckRollup;
  const ci = rollup ? stateOfStatus(rollup.state) : null;
  return {
    number: seen.number,
    url: seen.url,
    title: seen.title,
    body: seen.body,
    branch: seen.headRefName,
    base: seen.baseRefName,
    state: STATES[seen.state],
    head: seen.headRefOid,
    mergeCommit: seen.state === 'MERGED' ? (seen.mergeCommit?.oid ?? null) : null,
    ci,
    waitsFor: seen.state === 'OPEN' ? obstaclesOf(seen, ci) : [],
    version: versionOf(
      seen.headRefOid,
      seen.updatedAt,
      seen.totalCommentsCount,
      seen.reviews,
      seen.reviewDecision,
      rollup,
    ),
  };
}

function obstaclesOf(seen: z.infer<typeof STATE>, ci: CheckState | null): Obstacle[] {
  if (seen.isInMergeQueue) return ['queue'];
  const status = seen.mergeStateStatus;
  const named = obstacles(ci, {
    checking: seen.mergeable === 'UNKNOWN' || status === 'UNKNOWN',
    draft: seen.isDraft,
    conflict: seen.mergeable === 'CONFLICTING' || status === 'DIRTY',
    behind: status === 'BEHIND',
    approval: seen.reviewDecision === 'REVIEW_REQUIRED',
    'changes-requested': seen.reviewDecision === 'CHANGES_REQUESTED',
  });
  return named.length > 0 || ['CLEAN', 'HAS_HOOKS'].includes(status) ? named : ['rules'];
}
