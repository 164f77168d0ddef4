import { z } from 'zod';
import { type Client, unless } from '../client.js';
import { approvalsPhrase, checkPhrases, listOf, lookAtEach, once, phrases, splitPage } from '../common.js';
import type { Account, HostApi } from '../descriptor.js';
import { discussionOf, replyTo, reviewsOf, USER } from './discussion.js';
import { type Branch, branchOf, checksOf, lookAt } from './look.js';

const REPOSITORY = z.object({
  default_branch: z.string(),
  archived: z.boolean(),
  has_pull_requests: z.boolean(),
  permissions: z.object({ push: z.boolean() }),
  default_merge_style: z.string(),
  allow_squash_merge: z.boolean(),
  allow_merge_commits: z.boolean(),
  allow_rebase: z.boolean(),
  allow_rebase_explicit: z.boolean(),
  allow_fast_forward_only_merge: z.boolean().optional(),
});
const NUMBERED = z.object({ number: z.number() });
const SIDE = z.object({ label: z.string(), sha: z.string(), repo_id: z.number() });
const LISTED = listOf(NUMBERED.extend({ head: SIDE, base: SIDE }).nullable());
const STATUS_STATES = { pending: 'pending', passed: 'success', failed: 'failure' };
const WRITES = /^(write|admin|owner)$/;

export function openGitea(client: Client, page: URL): HostApi {
  const { owner, name } = splitPage(page);
  const repository = `/repos/${owner}/${name}`;
  const self = once(() => client.get('/user', USER));
  const write = async (method: string, path: string, body?: unknown): Promise<void> => {
    await client.request(method, repository + path, body);
  };

  return {
    async access() {
      const found = await client.get(repository, REPOSITORY);
      const lacks = phrases(
        [!found.permissions.push, 'write access to the repository'],
        [found.archived, 'a repository that is not archived'],
        [!found.has_pull_requests, 'a repository that has pull requests turned on'],
      );
      return { login: (await self()).login, lacks, defaultBranch: found.default_branch };
    },

    async protection(branch) {
      const found = await branchOf(client, repository, branch);
      const rules = phrases(
        approvalsPhrase(found?.required_approvals ?? 0),
        ...checkPhrases(found?.enable_status_check ? found.status_check_contexts : []),
      );
      return { isProtected: found?.protected ?? false, mayPush: found?.user_can_push ?? null, rules };
    },

    async findNumber(branch) {
      // The call that takes a base and a head may give an old pull request that is closed.
      const open = await client.list(`${repository}/pulls?state=open&sort=oldest&limit=50`, LISTED);
      return open.find((one) => isFrom(branch, one))?.number ?? null;
    },

    async findEnded(branch, head) {
      const ended = await client.get(`${repository}/pulls?state=closed&sort=recentupdate&limit=50`, LISTED);
      return ended.find((one) => one?.head.sha === head && isFrom(branch, one))?.number ?? null;
    },

    async create({ branch, base, title, body }) {
      const reply = await client.request('POST', `${repository}/pulls`, { head: branch, base, title, body });
      return client.parse(reply, NUMBERED).number;
    },

    updatePullRequest: (number, changes) => write('PATCH', `/pulls/${number}`, changes),
    closePullRequest: (number) => write('PATCH', `/pulls/${number}`, { state: 'closed' }),

    async look(numbers) {
      const branches = new Map<string, Branch | null>();
      const found = await lookAtEach(numbers, (number) => lookAt(client, repository, page, number, branches));
      // A repository that the token no longer sees also answers 404, which must not pass for a deleted pull request.
      if (numbers.some((number) => !found.has(number))) await client.get(repository, REPOSITORY);
      return found;
    },

    checks: (commit) => checksOf(client, repository, page, commit),

    async jobLog({ job }) {
      // A job's page numbers it within its run, and the API knows it by an id.
      const [run, , place] = (job ?? '').split('/');
      const shape = z.object({ jobs: listOf(z.object({ id: z.number(), html_url: z.string() })) });
      const recent = await unless([403, 404], client.get(`${repository}/actions/jobs?status=failure&limit=50`, shape));
      const id = recent?.jobs.find(({ html_url }) => html_url.endsWith(`/runs/${run}/jobs/${place}`))?.id;
      return id === undefined ? null : client.log(`${repository}/actions/jobs/${id}/logs`);
    },

    postStatus: (commit, { name: context, state, summary, url }) =>
      write('POST', `/statuses/${commit}`, {
        context,
        state: STATUS_STATES[state],
        description: summary,
        target_url: url,
      }),

    discussion: async (number) => discussionOf(client, repository, number, (await self()).id),
    canWrite: (account, number) => canWrite(client, repository, account, number),
    comment: (number, body) => write('POST', `/issues/${number}/comments`, { body }),
    reply: async (number, thread, text) =>
      replyTo(client, repository, { number, self: (await self()).id }, thread, text),

    async merge({ number, head }, wording) {
      const found = await client.get(repository, REPOSITORY);
      const allowed = phrases(
        [found.allow_squash_merge, 'squash'],
        [found.allow_merge_commits, 'merge'],
        [found.allow_rebase, 'rebase'],
        [found.allow_rebase_explicit, 'rebase-merge'],
        [found.allow_fast_forward_only_merge, 'fast-forward-only'],
      );
      const style = allowed.includes(found.default_merge_style) ? found.default_merge_style : allowed[0];
      await write('POST', `/pulls/${number}/merge`, {
        Do: style,
        head_commit_id: head,
        MergeTitleField: wording?.title,
        MergeMessageField: wording?.message,
      });
      return null;
    },
  };
}

function isFrom(branch: string, listed: z.infer<typeof LISTED>[number]): boolean {
  return listed?.head.label === branch && listed.head.repo_id === listed.base.repo_id;
}

async function canWrite(client: Client, repository: string, { login, id }: Account, number: number): Promise<boolean> {
  const path = `${repository}/collaborators/${encodeURIComponent(login)}/permission`;
  const direct = await unless([403, 404], client.get(path, z.object({ permission: z.string() })));
  if (direct) return WRITES.test(direct.permission);
  // Only an administrator may ask that. Those who can be assigned are the writers, and the members of teams that only read.
  const isThem = (user: { id: number } | null | undefined): boolean => String(user?.id) === id;
  if (!(await client.get(`${repository}/assignees`, listOf(USER))).some(isThem)) return false;
  const team = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() });
  // A repository that no organization owns has no teams, and answers 405.
  const teams = (await unless([405], client.get(`${repository}/teams`, listOf(team)))) ?? [];
  if (teams.every(({ permission, units_map }) => WRITES.test(units_map?.['repo.code'] ?? permission))) return true;
  return (await reviewsOf(client, repository, number)).some(
    ({ user, official, state }) => isThem(user) && official && state !== 'REQUEST_REVIEW',
  );
}
