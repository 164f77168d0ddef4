import { z } from 'zod';
import { refused } from '../../errors.js';
import { type Client, unless } from '../client.js';
import { listOf, lookAtEach, once, phrases } from '../common.js';
import type { HostApi } from '../descriptor.js';
import { hasCode, unreachable } from '../failures.js';
import { discussionOf, USER } from './discussion.js';
import { MergeRequests } from './look.js';
import { findProject, PROJECT } from './project.js';

/** The lowest role that may push. */
const DEVELOPER = 30;
/** A fine-grained token has only the scope `granular`, and its rights show when a request is refused. */
const ENOUGH_SCOPES = ['api', 'granular'];
const STATUS_STATES = { pending: 'pending', passed: 'success', failed: 'failed' };
const NUMBERED = z.object({ iid: z.number() });
const FROM_BRANCH = NUMBERED.extend({
  sha: z.string().nullable(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
});

export function openGitLab(client: Client, page: URL): HostApi {
  const paths = once(() => findProject(client, page));
  const at = async (path = ''): Promise<string> => (await paths()).project + path;
  const self = once(async () => client.get(`${(await paths()).api}/user`, USER));
  const mergeRequests = once(async () => new MergeRequests(client, await at(), page));
  const write = async (method: string, path: string, body?: unknown): Promise<void> => {
    await client.request(method, await at(path), body);
  };
  const mayPush = async (user: string | number | null): Promise<boolean> => {
    const member = await unless(
      [404],
      client.get(await at(`/members/all/${user}`), z.object({ access_level: z.number() })),
    );
    return (member?.access_level ?? 0) >= DEVELOPER;
  };

  return {
    async access() {
      const project = await client.get(await at(), PROJECT);
      const { id, username } = await self();
      // This tells nothing of a token from OAuth.
      const tokenPath = `${(await paths()).api}/personal_access_tokens/self`;
      const token = await unless([400, 401, 403, 404], client.get(tokenPath, z.object({ scopes: listOf(z.string()) })));
      const lacks = phrases(
        [!(await mayPush(id)), 'write access to the repository'],
        [token && !token.scopes.some((scope) => ENOUGH_SCOPES.includes(scope)), "the scope 'api'"],
        [project.archived, 'a repository that is not archived'],
        [project.merge_requests_access_level === 'disabled', 'a repository that has merge requests turned on'],
      );
      return { login: username, lacks, defaultBranch: project.default_branch };
    },

    async protection(branch) {
      const shape = z.object({ protected: z.boolean(), can_push: z.boolean() });
      const found = await unless(
        [404],
        client.get(await at(`/repository/branches/${encodeURIComponent(branch)}`), shape),
      );
      const project = await client.get(await at(), PROJECT);
      const rules = phrases(
        [project.only_allow_merge_if_pipeline_succeeds, 'a pipeline that passes'],
        [project.only_allow_merge_if_all_discussions_are_resolved, 'resolved threads'],
        [project.merge_trains_enabled, 'the merge train'],
      );
      return {
        isProtected: found?.protected ?? false,
        mayPush: found?.can_push ?? null,
        rules: found?.protected ? rules : [],
      };
    },

    async findNumber(branch) {
      const filter = new URLSearchParams({ state: 'opened', source_branch: branch, per_page: '100' });
      const open = await client.list(await at(`/merge_requests?${filter}`), listOf(FROM_BRANCH));
      return open.findLast((one) => one.source_project_id === one.target_project_id)?.iid ?? null;
    },

    async findEnded(branch, head) {
      const filter = new URLSearchParams({ state: 'all', source_branch: branch, per_page: '100' });
      const all = await client.list(await at(`/merge_requests?${filter}`), listOf(FROM_BRANCH));
      return all.find((one) => one.sha === head && one.source_project_id === one.target_project_id)?.iid ?? null;
    },

    async create({ branch, base, title, body }) {
      const { id } = await client.get(await at(), PROJECT);
      // Without its own id as the target, a fork would propose the change to the project that it was forked from.
      const fields = { source_branch: branch, target_branch: base, target_project_id: id, title, description: body };
      return client.parse(await client.request('POST', await at('/merge_requests'), fields), NUMBERED).iid;
    },

    updatePullRequest: (number, { title, body, base }) =>
      write('PUT', `/merge_requests/${number}`, { title, description: body, target_branch: base }),
    closePullRequest: (number) => write('PUT', `/merge_requests/${number}`, { state_event: 'close' }),

    async look(numbers) {
      const found = await lookAtEach(numbers, async (number) => (await mergeRequests()).look(number));
      // A project that the token no longer sees also answers 404, which must not pass for a deleted merge request.
      if (numbers.some((number) => !found.has(number))) await client.get(await at(), PROJECT);
      return found;
    },

    checks: async (commit) => (await mergeRequests()).checks(commit),
    jobLog: async ({ job }) => (await client.log(await at(`/jobs/${job}/trace`))) || null,

    async postStatus(commit, { name, state, summary, url }) {
      // No pipeline is named, so GitLab takes the commit's newest one for CI. Its list of pipelines also has others,
      // such as a security scan's, for which a status is refused.
      const fields = { name, state: STATUS_STATES[state], description: summary, target_url: url };
      try {
        await write('POST', `/statuses/${commit}`, fields);
      } catch (error) {
        if (!hasCode(error, 'forge-refused') || error.data.status !== 409) throw error;
        throw unreachable(`${page.host} is busy with another status of ${commit}`, { status: 409 });
      }
    },

    discussion: async (number) =>
      discussionOf(
        client,
        await at(`/merge_requests/${number}`),
        `${page.href}/-/merge_requests/${number}`,
        (await self()).id,
      ),
    canWrite: ({ id }) => mayPush(id),
    comment: (number, body) => write('POST', `/merge_requests/${number}/notes`, { body }),
    reply: (number, { id }, body) =>
      write('POST', `/merge_requests/${number}/discussions/${encodeURIComponent(id)}/notes`, { body }),

    async merge({ number, head }, wording) {
      const message = wording && `${wording.title}\n\n${wording.message}`;
      const project = await client.get(await at(), PROJECT);
      const fields = { sha: head, squash: ['always', 'default_on'].includes(project.squash_option ?? '') || undefined };
      try {
        if (project.merge_trains_enabled) await write('POST', `/merge_trains/merge_requests/${number}`, fields);
        else
          await write('PUT', `/merge_requests/${number}/merge`, {
            ...fields,
            squash_commit_message: message,
            merge_commit_message: message,
          });
      } catch (error) {
        // Here GitLab answers 401 to a good token whose account may not merge.
        if (!hasCode(error, 'forge-unauthorized')) throw error;
        throw refused('forge-forbidden', `this account may not merge into the target of merge request ${number}`, {
          hint: 'give it a role that may, or merge by hand',
        });
      }
      return null;
    },
  };
}
