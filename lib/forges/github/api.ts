import { z } from 'zod';
import { type Client, unless } from '../client.js';
import { COMMIT, listOf, phrases, splitPage, TEXT } from '../common.js';
import type { HostApi } from '../descriptor.js';
import type { Check, CheckState } from '../forge.js';
import { discussionOf } from './discussion.js';
import { graphql, onRepository } from './graphql.js';
import { lookAt, stateOfStatus } from './look.js';
import { mergeMethodOf, protectionOf, rulesOf } from './rules.js';

const REPOSITORY = z.object({
  default_branch: z.string(),
  private: z.boolean(),
  archived: z.boolean(),
  owner: z.object({ login: z.string() }),
  permissions: z.object({ push: z.boolean() }).optional(),
});
const NUMBERED = z.object({ number: z.number() });
const CHECK_RUN = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  output: z.object({ title: TEXT, summary: TEXT }),
  app: z.object({ slug: z.string().optional() }).nullable(),
});
const STATUS = z.object({ context: z.string(), state: z.string(), description: TEXT, target_url: TEXT });

const STATUS_STATES = { pending: 'pending', passed: 'success', failed: 'failure' };
const QUEUE_QUERY = onRepository('pullRequest(number: $number) { id isMergeQueueEnabled }', ', $number: Int!');
const ENQUEUE = `mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { mergeQueueEntry { id } }
}`;

/** `rest` is the path of the REST API below the client's address. */
export function openGitHub(client: Client, page: URL, rest: string): HostApi {
  const { owner, name } = splitPage(page);
  const repository = `${rest}/repos/${owner}/${name}`;
  const query = graphql(client, { owner, name });
  const write = async (method: string, path: string, body?: unknown): Promise<void> => {
    await client.request(method, repository + path, body);
  };

  return {
    async access() {
      const reply = await client.request('GET', repository);
      const found = client.parse(reply, REPOSITORY);
      // Unlike `GET /user`, this also answers an app's token.
      const { viewer } = await query(
        'query { viewer { login } }',
        {},
        z.object({ viewer: z.object({ login: z.string() }) }),
      );
      // Only a classic token lists its scopes, and an app's rights are not shown at all.
      const scopes = reply.headers.get('x-oauth-scopes')?.split(/,\s*/);
      const hasScope = !scopes || scopes.includes('repo') || (scopes.includes('public_repo') && !found.private);
      const lacks = phrases(
        [found.permissions?.push === false && !viewer.login.endsWith('[bot]'), 'write access to the repository'],
        [!hasScope, "the scope 'repo'"],
        [found.archived, 'a repository that is not archived'],
      );
      return { login: viewer.login, lacks, defaultBranch: found.default_branch };
    },

    protection: async (branch) => protectionOf(client, repository, await rulesOf(client, query, repository, branch)),

    async findNumber(branch) {
      // After a transfer the remote's address still works, but this filter needs the new owner.
      const { login } = (await client.get(repository, REPOSITORY)).owner;
      const filter = new URLSearchParams({ state: 'open', head: `${login}:${branch}`, per_page: '100' });
      const id = z.object({ id: z.number() }).nullable();
      const shape = NUMBERED.extend({ head: z.object({ ref: z.string(), repo: id }), base: z.object({ repo: id }) });
      const open = await client.list(`${repository}/pulls?${filter}`, listOf(shape));
      return open.findLast(({ head, base }) => head.ref === branch && head.repo?.id === base.repo?.id)?.number ?? null;
    },

    async findEnded(branch, head) {
      const { login } = (await client.get(repository, REPOSITORY)).owner;
      const filter = new URLSearchParams({ state: 'closed', head: `${login}:${branch}`, per_page: '100' });
      const ended = await client.list(
        `${repository}/pulls?${filter}`,
        listOf(NUMBERED.extend({ head: z.object({ sha: z.string() }) })),
      );
      return ended.find((one) => one.head.sha === head)?.number ?? null;
    },

    async create({ branch, base, title, body }) {
      const reply = await client.request('POST', `${repository}/pulls`, { head: branch, base, title, body });
      return client.parse(reply, NUMBERED).number;
    },

    updatePullRequest: (number, changes) => write('PATCH', `/pulls/${number}`, changes),
    closePullRequest: (number) => write('PATCH', `/pulls/${number}`, { state: 'closed' }),
    look: (numbers) => lookAt(query, numbers),

    async checks(commit) {
      const runs = await client.list(
        `${repository}/commits/${commit}/check-runs?per_page=100`,
        z.object({ check_runs: listOf(CHECK_RUN) }).transform((reply) => reply.check_runs),
      );
      const statuses = await client.list(
        `${repository}/commits/${commit}/status?per_page=100`,
        z.object({ statuses: listOf(STATUS) }).transform((reply) => reply.statuses),
      );
      // A workflow that starts again cancels its earlier run, which stays in the list.
      const isReplaced = (run: z.infer<typeof CHECK_RUN>): boolean =>
        run.conclusion === 'cancelled' && runs.some((other) => other.name === run.name && other.id > run.id);
      return [...runs.filter((run) => !isReplaced(run)).map(checkOfRun), ...statuses.map(checkOfStatus)];
    },

    jobLog: ({ job }) => client.log(`${repository}/actions/jobs/${job}/logs`),

    postStatus: (commit, { name: context, state, summary, url }) =>
      write('POST', `/statuses/${commit}`, {
        context,
        state: STATUS_STATES[state],
        description: summary,
        target_url: url,
      }),

    discussion: (number) => discussionOf(query, number),

    async canWrite({ login }) {
      const path = `${repository}/collaborators/${encodeURIComponent(login)}/permission`;
      const found = await unless([404], client.get(path, z.object({ permission: z.string() })));
      return ['admin', 'write'].includes(found?.permission ?? '');
    },

    comment: (number, body) => write('POST', `/issues/${number}/comments`, { body }),
    reply: (number, { posts }, body) => write('POST', `/pulls/${number}/comments/${posts[0]?.id}/replies`, { body }),

    async merge({ number, head, base }, wording) {
      const queue = z.object({ id: z.string(), isMergeQueueEnabled: z.boolean() });
      const shape = z.object({ repository: z.object({ pullRequest: queue }) });
      const { id, isMergeQueueEnabled } = (await query(QUEUE_QUERY, { number }, shape)).repository.pullRequest;
      if (isMergeQueueEnabled) {
        await query(ENQUEUE, { id, head }, z.unknown());
        return { outcome: 'queued' };
      }
      const method = mergeMethodOf(await rulesOf(client, query, repository, base));
      const reply = await client.request('PUT', `${repository}/pulls/${number}/merge`, {
        sha: head,
        merge_method: method,
        commit_title: wording?.title,
        commit_message: wording?.message,
      });
      return { outcome: 'merged', commit: client.parse(reply, z.object({ sha: COMMIT })).sha };
    },
  };
}

function checkOfRun({ id, name, conclusion, html_url, output, app }: z.infer<typeof CHECK_RUN>): Check {
  const summary = [output.title, output.summary].filter(Boolean).join('\n') || (conclusion ?? '');
  const job = app?.slug === 'github-actions' ? String(id) : null;
  const state = stateOfConclusion(conclusion);
  return { name, state, ...(conclusion === 'action_required' && { isManual: true }), summary, url: html_url, job };
}

function stateOfConclusion(conclusion: string | null): CheckState {
  // A run that awaits a person's approval has found no fault.
  if (conclusion === null || ['action_required', 'stale'].includes(conclusion)) return 'pending';
  return ['success', 'neutral', 'skipped'].includes(conclusion) ? 'passed' : 'failed';
}

function checkOfStatus({ context, state, description, target_url }: z.infer<typeof STATUS>): Check {
  return { name: context, state: stateOfStatus(state), summary: description, url: target_url || null, job: null };
}
