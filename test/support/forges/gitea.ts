// The mocks' driver, for a repository on a real Gitea. `gitea` comes from `startGitea` in test/host/gitea.ts.
import { vi } from 'vitest';

const STATES = { pending: 'pending', passed: 'success', failed: 'failure' };
const EVENTS = { approved: 'APPROVED', 'changes-requested': 'REQUEST_CHANGES', commented: 'COMMENT' };

/** `reviewer` may write to the repository, and `stranger` may not. Push to `cloneUrl`. */
export async function giteaHost(gitea, name) {
  const { path, webUrl, cloneUrl } = await gitea.createRepository(name);
  const api = (login, method, rest, body) => gitea.api(method, `/repos/${path}${rest}`, body, login);
  const owner = (...args) => api(gitea.user, ...args);
  for (const login of ['reviewer', 'stranger']) gitea.addUser(login);
  await owner('PUT', '/collaborators/reviewer', { permission: 'write' });
  const scopes = ['write:repository', 'write:issue', 'read:user'];
  const tokenOf = async (login) =>
    (await gitea.api('POST', `/users/${login}/tokens`, { name: `${name}-${Math.random()}`, scopes }, login)).sha1;
  const token = await tokenOf(gitea.user);
  return {
    webUrl,
    cloneUrl,
    token,
    tokenOf,
    configure(clone) {
      clone.git('config', 'handoff.forge', 'gitea');
      clone.env.GITEA_TOKEN = token;
      return clone;
    },
    protect: (branch, { approvals = 0, checks = [] } = {}) =>
      owner('POST', '/branch_protections', {
        rule_name: branch,
        required_approvals: approvals,
        block_on_rejected_reviews: true,
        enable_status_check: checks.length > 0,
        status_check_contexts: checks,
      }),
    /** A status has no log, so its description holds it. */
    setCi: (commit, state, { name: context = 'ci', log = '' } = {}) =>
      owner('POST', `/statuses/${commit}`, { context, state: STATES[state], description: log }),
    review: (number, verdict, { body = '', comments = [], as = 'reviewer' } = {}) =>
      api(as, 'POST', `/pulls/${number}/reviews`, {
        event: EVENTS[verdict],
        body,
        comments: comments.map(({ line, ...comment }) => ({ ...comment, new_position: line })),
      }),
    comment: (number, body, { as = 'reviewer' } = {}) => api(as, 'POST', `/issues/${number}/comments`, { body }),
    async merge(number, method = 'squash') {
      // Gitea refuses while it is still checking the pull request.
      await vi.waitFor(() => owner('POST', `/pulls/${number}/merge`, { Do: method, force_merge: true }), {
        timeout: 120_000,
        interval: 300,
      });
      return (await owner('GET', `/pulls/${number}`)).merge_commit_sha;
    },
    close: (number) => api('reviewer', 'PATCH', `/pulls/${number}`, { state: 'closed' }),
    async pullRequests() {
      const all = await owner('GET', '/pulls?state=all&sort=oldest&limit=50');
      return all
        .sort((one, other) => one.number - other.number)
        .map(({ number, state, merged, head, base, title, body, merge_commit_sha }) => ({
          number,
          state: merged ? 'merged' : state,
          branch: head.label,
          base: base.ref,
          head: head.sha,
          title,
          body,
          mergeCommit: merged ? merge_commit_sha : null,
        }));
    },
    async comments(number) {
      const all = await owner('GET', `/issues/${number}/comments`);
      for (const { id } of await owner('GET', `/pulls/${number}/reviews?limit=50`))
        all.push(...(await owner('GET', `/pulls/${number}/reviews/${id}/comments`)));
      return all.map(({ user, body }) => ({ login: user.login, body }));
    },
  };
}
