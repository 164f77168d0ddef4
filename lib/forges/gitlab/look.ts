// The state of a merge request, and the checks of a commit.
import { z } from 'zod';
import { type Client, unless } from '../client.js';
import { COMMIT, COMMIT_IF_ANY, listOf, obstacles, overallState, TEXT, versionOf } from '../common.js';
import { unreachable } from '../failures.js';
import type { Check, CheckState, Obstacle, PullRequest } from '../forge.js';

const PIPELINE = z.object({ id: z.number(), sha: COMMIT, status: z.string(), web_url: TEXT });
const MERGE_REQUEST = z.object({
  iid: z.number(),
  web_url: z.string(),
  title: z.string(),
  description: TEXT,
  state: z.string(),
  source_branch: z.string(),
  target_branch: z.string(),
  sha: COMMIT_IF_ANY,
  merge_commit_sha: COMMIT_IF_ANY,
  squash_commit_sha: COMMIT_IF_ANY,
  detailed_merge_status: z.string(),
  has_conflicts: z.boolean().nullish(),
  merge_when_pipeline_succeeds: z.boolean().nullish(),
  updated_at: z.string(),
  user_notes_count: z.number().nullish(),
  head_pipeline: PIPELINE.nullish(),
});
const STATUS = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  description: TEXT,
  target_url: TEXT,
});

/** By `detailed_merge_status`. One that is not here, other than `mergeable`, is some other rule. */
const OBSTACLES: Record<string, Obstacle> = {
  approvals_syncing: 'checking',
  checking: 'checking',
  preparing: 'checking',
  unchecked: 'checking',
  ci_must_pass: 'ci-running',
  ci_still_running: 'ci-running',
  security_policy_pipeline_check: 'ci-running',
  conflict: 'conflict',
  discussions_not_resolved: 'threads',
  draft_status: 'draft',
  need_rebase: 'behind',
  not_approved: 'approval',
  requested_changes: 'changes-requested',
};

export class MergeRequests {
  private readonly client: Client;
  private readonly project: string;
  private readonly page: URL;
  /** The pipeline of each merge request's head as last seen. It may have run on a trial merge, and not on the head. */
  private readonly pipelines = new Map<number, { head: string; pipeline: z.infer<typeof PIPELINE> }>();

  constructor(client: Client, project: string, page: URL) {
    this.client = client;
    this.project = project;
    this.page = page;
  }

  async look(number: number): Promise<PullRequest | null> {
    const seen = await unless([404], this.client.get(`${this.project}/merge_requests/${number}`, MERGE_REQUEST));
    if (!seen) return null;
    const head = seen.sha;
    if (!head) throw unreachable(`${this.page.host} is still preparing merge request ${number}`);
    const state = seen.state === 'merged' || seen.state === 'closed' ? seen.state : 'open';
    const pipeline = seen.head_pipeline;
    this.pipelines.delete(number);
    if (state === 'open' && pipeline && (await this.tests(pipeline.sha, head)))
      this.pipelines.set(number, { head, pipeline });
    const checks = await this.checks(head);
    const ci = overallState(checks);
    return {
      number,
      url: seen.web_url,
      title: seen.title,
      body: seen.description,
      branch: seen.source_branch,
      base: seen.target_branch,
      state,
      head,
      // A fast-forward makes no commit of its own.
      mergeCommit: state === 'merged' ? (seen.merge_commit_sha ?? seen.squash_commit_sha ?? head) : null,
      ci,
      waitsFor: state === 'open' ? await this.obstaclesOf(seen, ci) : [],
      version: versionOf(head, seen.updated_at, seen.user_notes_count, seen.detailed_merge_status, checks),
    };
  }

  async checks(commit: string): Promise<Check[]> {
    const pipeline = [...this.pipelines.values()].find(({ head }) => head === commit)?.pipeline;
    const statuses: z.infer<typeof STATUS>[] = [];
    for (const sha of new Set([commit, pipeline?.sha ?? commit])) {
      const path = `${this.project}/repository/commits/${sha}/statuses?per_page=100`;
      statuses.push(...((await unless([404], this.client.list(path, listOf(STATUS)))) ?? []));
    }
    const newest = new Map(statuses.sort((one, other) => one.id - other.id).map((status) => [status.name, status]));
    const checks = [...newest.values()].map(
      ({ id, name, status, allow_failure, description, target_url }): Check => ({
        name,
        state: allow_failure ? 'passed' : stateOf(status),
        ...(status === 'manual' && !allow_failure && { isManual: true }),
        summary: description,
        url: target_url || `${this.page.href}/-/jobs/${id}`,
        job: String(id),
      }),
    );
    // A pipeline whose configuration is not valid fails without any job.
    if (pipeline?.status !== 'failed' || checks.some(({ state }) => state !== 'passed')) return checks;
    const summary = 'The pipeline failed outside its jobs. Its configuration may not be valid.';
    return [...checks, { name: 'pipeline', state: 'failed', summary, url: pipeline.web_url, job: null }];
  }

  /** Whether a pipeline of `commit` speaks of `head`. Just after a push, the one that is shown is still the old head's. */
  private async tests(commit: string, head: string): Promise<boolean> {
    if (commit === head) return true;
    const shape = z.object({ parent_ids: listOf(z.string()) });
    const found = await unless([404], this.client.get(`${this.project}/repository/commits/${commit}`, shape));
    return found?.parent_ids[1] === head;
  }

  private async obstaclesOf(seen: z.infer<typeof MERGE_REQUEST>, ci: CheckState | null): Promise<Obstacle[]> {
    if (seen.state === 'locked') return ['queue'];
    if (seen.merge_when_pipeline_succeeds) {
      const path = `${this.project}/merge_trains/merge_requests/${seen.iid}`;
      if (await unless([403, 404], this.client.get(path, z.object({})))) return ['queue'];
    }
    const status = seen.detailed_merge_status;
    const named = OBSTACLES[status] ?? 'rules';
    const isNamed = status !== 'mergeable' && !(named === 'ci-running' && ci === 'failed');
    // Only the first obstacle is named, so a conflict may hide behind a missing approval.
    const conflict =
      Boolean(seen.has_conflicts) && !['checking', 'behind'].includes(named) && status !== 'commits_status';
    return obstacles(ci, { conflict, [named]: isNamed });
  }
}

function stateOf(status: string): CheckState {
  if (['success', 'skipped'].includes(status)) return 'passed';
  return ['failed', 'canceled'].includes(status) ? 'failed' : 'pending';
}
