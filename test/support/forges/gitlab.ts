// A GitLab on loopback, served below a path, for one project in a subgroup. It follows GitLab's API docs.
import { ACCOUNTS, HostState } from './host-state.js';
import { configureClone, serveApi } from './mock-server.js';

const STATES = { pending: 'pending', passed: 'success', failed: 'failed' };
const API = '/gitlab/api/v4';
const PROJECT = `${API}/projects/5`;
const MR = `${PROJECT}/merge_requests/(\\d+)`;
const NOT_FOUND = [404, { message: '404 Not found' }];
const SYSTEM_NOTES = { approved: 'approved this merge request', 'changes-requested': 'requested changes' };

export async function mockGitLab(barePath, { whenDone } = {}) {
  const state = new HostState(barePath, 'refs/merge-requests');
  const user = (username) => ({ id: ACCOUNTS[username].id, username });
  const note = ({ id, login, body, time }, more) => ({
    id,
    body,
    author: user(login),
    created_at: time,
    system: false,
    resolvable: false,
    ...more,
  });
  const single = (id, only) => ({ id: `d${id}`, individual_note: true, notes: [only] });
  const project = () => ({
    id: 5,
    path_with_namespace: 'acme/web/shop',
    default_branch: 'main',
    archived: false,
    squash_option: 'default_on',
    merge_trains_enabled: [...state.rules.values()].some(({ queue }) => queue),
  });
  const mergeRequest = (pull) => {
    const { conflict, changesRequested, lacksApproval, lacksChecks } = state.judge(pull);
    const isRunning = state.statusesOf(pull.head).some((status) => status.state === 'pending');
    // GitLab names the first that holds, and looks at CI last.
    const obstacles = {
      not_open: pull.state !== 'open',
      requested_changes: changesRequested,
      not_approved: lacksApproval,
      conflict,
      ci_still_running: lacksChecks && isRunning,
      ci_must_pass: lacksChecks,
      mergeable: true,
    };
    return {
      iid: pull.number,
      web_url: `${host.webUrl}/-/merge_requests/${pull.number}`,
      title: pull.title,
      description: pull.body,
      state: pull.state === 'open' ? 'opened' : pull.state,
      source_branch: pull.branch,
      target_branch: pull.base,
      source_project_id: 5,
      target_project_id: 5,
      sha: pull.head,
      merge_commit_sha: pull.method === 'merge' ? pull.mergeCommit : null,
      squash_commit_sha: pull.method === 'merge' ? null : pull.mergeCommit,
      detailed_merge_status: pull.mergeStatus ?? Object.keys(obstacles).find((name) => obstacles[name]),
      has_conflicts: conflict,
      merge_when_pipeline_succeeds: Boolean(pull.isQueued),
      updated_at: pull.updatedAt,
      head_pipeline: pull.pipeline ?? null,
    };
  };
  const discussions = (pull) => [
    ...pull.comments.map((comment) => single(comment.id, note(comment))),
    ...pull.reviews.filter(({ body }) => body).map((review) => single(review.id, note(review))),
    ...pull.reviews
      .filter(({ verdict }) => verdict in SYSTEM_NOTES)
      .map((review) =>
        single(-review.id, note(review, { id: review.id + 1e6, system: true, body: SYSTEM_NOTES[review.verdict] })),
      ),
    ...pull.threads.map(({ id, path, line, isResolved, posts }) => {
      const position = { head_sha: posts[0].commit, new_path: path, new_line: line };
      return {
        id: `d${id}`,
        individual_note: false,
        notes: posts.map((post) => note(post, { resolvable: true, resolved: isResolved, position })),
      };
    }),
  ];
  const onPull =
    (route) =>
    (call, number, ...rest) =>
      state.pull(number) ? route(call, state.pull(number), ...rest) : NOT_FOUND;
  const merging = (refusal, route) =>
    onPull(({ body }, pull) => {
      if (body.sha !== pull.head) return [409, { message: 'SHA does not match HEAD of source branch' }];
      return mergeRequest(pull).detailed_merge_status === 'mergeable' ? route(body, pull) : refusal;
    });

  const host = await serveApi(
    state,
    [
      [`GET ${API}/user`, () => [200, user('tester')]],
      [`GET ${API}/personal_access_tokens/self`, () => [200, { scopes: host.scopes.split(', ') }]],
      [`GET ${API}/projects/(?:5|acme%2Fweb%2Fshop)`, () => [200, project()]],
      [
        `GET ${PROJECT}/members/all/(\\d+)`,
        (_, id) =>
          Object.values(ACCOUNTS).find((account) => account.id === Number(id))?.canWrite
            ? [200, { access_level: 30 }]
            : NOT_FOUND,
      ],
      [
        `GET ${PROJECT}/repository/branches/([^/]+)`,
        (_, branch) =>
          state.tips.has(branch)
            ? [200, { protected: state.rules.has(branch), can_push: !state.rules.has(branch) }]
            : NOT_FOUND,
      ],
      [
        `GET ${PROJECT}/merge_requests`,
        ({ page, query }) =>
          page(
            state.pulls
              .filter(({ branch }) => branch === query.source_branch)
              .map(mergeRequest)
              .filter((one) => ['all', one.state].includes(query.state))
              .reverse(),
          ),
      ],
      [
        `POST ${PROJECT}/merge_requests`,
        ({ body }) => {
          const pull = state.open({
            branch: body.source_branch,
            base: body.target_branch,
            title: body.title,
            body: body.description,
          });
          if (pull === 'exists')
            return [409, { message: ['Another open merge request already exists for this source branch'] }];
          return pull === 'no-branch' ? [400, { message: ['The branch does not exist'] }] : [201, mergeRequest(pull)];
        },
      ],
      [`GET ${MR}`, onPull((_, pull) => [200, mergeRequest(pull)])],
      [
        `PUT ${MR}`,
        onPull(({ body }, pull) => {
          state.update(pull, {
            title: body.title,
            body: body.description,
            base: body.target_branch,
            state: body.state_event && 'closed',
          });
          return [200, mergeRequest(pull)];
        }),
      ],
      [
        `PUT ${MR}/merge`,
        merging([405, { message: '405 Method Not Allowed' }], (body, pull) => {
          state.merge(
            pull,
            body.squash ? 'squash' : 'merge',
            body.squash ? body.squash_commit_message : body.merge_commit_message,
          );
          return [200, mergeRequest(pull)];
        }),
      ],
      [
        `POST ${PROJECT}/merge_trains/merge_requests/(\\d+)`,
        merging([400, { message: '400 Bad request - Failed to merge' }], (_, pull) => {
          if (pull.isQueued) return [409, { message: 'Merge request is already set to Auto-Merge' }];
          state.update(pull, { isQueued: true });
          return [201, []];
        }),
      ],
      [
        `GET ${PROJECT}/merge_trains/merge_requests/(\\d+)`,
        onPull((_, pull) => (pull.isQueued ? [200, { status: 'idle' }] : NOT_FOUND)),
      ],
      [`GET ${MR}/discussions`, onPull(({ page }, pull) => page(discussions(pull)))],
      [
        `GET ${MR}/reviewers`,
        onPull(({ page }, pull) =>
          page(
            state.verdicts(pull).map(({ login, verdict, time }) => ({
              user: user(login),
              state: verdict === 'approved' ? verdict : 'requested_changes',
              created_at: time,
            })),
          ),
        ),
      ],
      [
        `GET ${MR}/approvals`,
        onPull((_, pull) => [
          200,
          {
            approved_by: state
              .verdicts(pull)
              .flatMap(({ login, verdict }) => (verdict === 'approved' ? { user: user(login) } : [])),
          },
        ]),
      ],
      [
        `GET ${MR}/versions`,
        onPull(({ page }, pull) =>
          page(pull.versions.map(({ head, time }) => ({ head_commit_sha: head, created_at: time }))),
        ),
      ],
      [
        `POST ${MR}/notes`,
        onPull(({ body }, pull) => [201, note(state.post(pull, pull.comments, 'tester', body.body))]),
      ],
      [
        `POST ${MR}/discussions/d(\\d+)/notes`,
        onPull(({ body }, pull, id) => [
          201,
          note(state.post(pull, pull.threads.find((thread) => thread.id === Number(id)).posts, 'tester', body.body)),
        ]),
      ],
      [
        `GET ${PROJECT}/repository/commits/(\\w+)`,
        (_, commit) => [200, { parent_ids: state.git('log', '-1', '--format=%P', commit).split(' ') }],
      ],
      [
        `GET ${PROJECT}/repository/commits/(\\w+)/statuses`,
        ({ page }, commit) =>
          page(
            state.statusesOf(commit).map(({ id, name, state: result, summary, url, mayFail }) => ({
              id,
              name,
              status: STATES[result] ?? result,
              allow_failure: Boolean(mayFail),
              description: summary || null,
              target_url: url ?? null,
            })),
          ),
      ],
      [
        `GET ${PROJECT}/jobs/(\\d+)/trace`,
        (_, job) => {
          const log = state.statuses.find(({ id }) => id === Number(job))?.log;
          return log === undefined ? NOT_FOUND : [200, log];
        },
      ],
      [
        `POST ${PROJECT}/statuses/(\\w+)`,
        ({ body }, commit) => {
          // Without a pipeline to join, a status needs a branch on which to start one.
          if (state.statusesOf(commit).length === 0 && !state.git('branch', '--contains', commit))
            return [404, { message: '404 References for commit Not Found' }];
          const before = state.statusesOf(commit).find(({ name }) => name === body.name);
          if (before?.state === 'pending' && body.state === 'pending')
            return [400, { message: 'Cannot transition status via :enqueue from :pending' }];
          const result = Object.keys(STATES).find((name) => STATES[name] === body.state);
          return [
            201,
            {
              id: state.addStatus({
                commit,
                name: body.name,
                state: result,
                summary: body.description,
                url: body.target_url,
              }).id,
            },
          ];
        },
      ],
    ],
    whenDone,
  );
  const webUrl = `${host.origin}/gitlab/acme/web/shop`;
  return Object.assign(host, state.driver(), {
    state,
    webUrl,
    scopes: 'api',
    configure: (clone) =>
      configureClone(clone, 'gitlab', webUrl, { GITLAB_TOKEN: host.token, GITLAB_HOST: host.origin }),
  });
}
