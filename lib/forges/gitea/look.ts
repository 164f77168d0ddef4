// Gitea does not say what a pull request waits for, so that is worked out from the branch's rules.
import { z } from 'zod';
import { type Client, unless } from '../client.js';
import { branchPath, COMMIT, COMMIT_IF_ANY, listOf, obstacles, overallState, TEXT, versionOf } from '../common.js';
import { standingReviews } from '../feedback.js';
import type { Check, CheckState, Obstacle, PullRequest } from '../forge.js';
import { type GiteaReview, postedReviews, reviewsOf } from './discussion.js';

const PULL_REQUEST = z.object({
  html_url: z.string(),
  title: z.string(),
  body: TEXT,
  state: z.enum(['open', 'closed']),
  draft: z.boolean().optional(),
  merged: z.boolean(),
  mergeable: z.boolean(),
  merge_commit_sha: COMMIT_IF_ANY,
  updated_at: z.string(),
  comments: z.number().optional(),
  // Once the branch is deleted, only `label` still has its name.
  head: z.object({ label: z.string(), sha: COMMIT }),
  base: z.object({ ref: z.string() }),
});
const STATUS = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: TEXT,
  target_url: TEXT,
});
const BRANCH = z.object({
  protected: z.boolean(),
  user_can_push: z.boolean(),
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
});

const STATES: Record<string, CheckState> = { success: 'passed', skipped: 'passed', pending: 'pending' };
const JOB_PAGE = /\/actions\/runs\/(\d+\/jobs\/\d+)$/;

export type Branch = z.infer<typeof BRANCH>;

export function branchOf(client: Client, repository: string, name: string): Promise<Branch | null> {
  return unless([404], client.get(`${repository}/branches/${branchPath(name)}`, BRANCH));
}

export async function checksOf(client: Client, repository: string, page: URL, commit: string): Promise<Check[]> {
  const statuses = await client.list(`${repository}/commits/${commit}/statuses?limit=50`, listOf(STATUS));
  const newest = new Map(statuses.sort((one, other) => one.id - other.id).map((status) => [status.context, status]));
  const states = [...newest.values()].map(({ status }) => status);
  const hasFailed = states.some((status) => status !== 'warning' && !STATES[status]);
  // Beside a failure, the host's verdict on the commit says nothing of the warning.
  const isWarningFatal = states.includes('warning') && !hasFailed && (await failsAtHost(client, repository, commit));
  return [...newest.values()].map(({ context, status, description, target_url }) => {
    // A workflow's status links to its job by a path.
    const url = target_url.startsWith('/') ? page.origin + target_url : target_url;
    const job = url.startsWith(`${page.href}/`) ? JOB_PAGE.exec(url)?.[1] : undefined;
    return {
      name: context,
      state: status === 'warning' && !isWarningFatal ? 'passed' : (STATES[status] ?? 'failed'),
      summary: description,
      url: url || null,
      job: job ?? null,
    };
  });
}

/** Gitea 1.25 lets a `warning` pass. Other versions do not, as Jenkins reports failed tests that way. So the host is asked. */
async function failsAtHost(client: Client, repository: string, commit: string): Promise<boolean> {
  const { state } = await client.get(
    `${repository}/commits/${commit}/status?limit=50`,
    z.object({ state: z.string() }),
  );
  return !STATES[state];
}

/** `branches` keeps the rules of each base for the other pull requests of the same look. */
export async function lookAt(
  client: Client,
  repository: string,
  page: URL,
  number: number,
  branches: Map<string, Branch | null>,
): Promise<PullRequest | null> {
  const seen = await unless([404], client.get(`${repository}/pulls/${number}`, PULL_REQUEST));
  if (!seen) return null;
  const isOpen = seen.state === 'open';
  const base = seen.base.ref;
  const checks = await checksOf(client, repository, page, seen.head.sha);
  const reviews = isOpen ? await reviewsOf(client, repository, number) : [];
  if (isOpen && !branches.has(base)) branches.set(base, await branchOf(client, repository, base));
  return {
    number,
    url: seen.html_url,
    title: seen.title,
    body: seen.body,
    branch: seen.head.label,
    base,
    state: seen.merged ? 'merged' : seen.state,
    head: seen.head.sha,
    mergeCommit: seen.merged ? seen.merge_commit_sha : null,
    ci: overallState(checks),
    waitsFor: isOpen ? obstaclesOf(seen, checks, reviews, branches.get(base)) : [],
    version: versionOf(seen.head.sha, seen.updated_at, seen.comments, checks, reviews),
  };
}

function obstaclesOf(
  { draft = false, mergeable }: z.infer<typeof PULL_REQUEST>,
  checks: Check[],
  reviews: GiteaReview[],
  branch: Branch | null | undefined,
): Obstacle[] {
  const official = reviews.filter((review) => review.official);
  const verdicts = standingReviews(postedReviews(official, 0)).map(({ verdict }) => verdict);
  const required = branch?.enable_status_check ? branch.status_check_contexts : [];
  return obstacles(overallState(checks), {
    draft,
    // Gitea gives one answer for both.
    checking: !mergeable && !draft,
    conflict: !mergeable && !draft,
    approval: verdicts.filter((verdict) => verdict === 'approved').length < (branch?.required_approvals ?? 0),
    'changes-requested': verdicts.includes('changes-requested'),
    'ci-running': required.some((pattern) => !checks.some(({ name }) => mayMatch(pattern, name))),
  });
}

/** A required check may be a glob. Only its plain start is compared, since the host has the last word on a merge. */
function mayMatch(pattern: string, name: string): boolean {
  const special = pattern.search(/[*?[{\\]/);
  return special < 0 ? name === pattern : name.startsWith(pattern.slice(0, special));
}
