// A GitHub Enterprise Server on loopback, for one repository. test/host/github-schemas.test.ts holds it to GitHub's schemas.
import { parse, valueFromASTUntyped } from 'graphql';
import { ACCOUNTS, HostState } from './host-state.js';
import { configureClone, listen, serveApi } from './mock-server.js';

const STATES = { pending: 'pending', passed: 'success', failed: 'failure' };
const REPO = '/api/v3/repos/acme/shop';
const NOT_FOUND = [404, { message: 'Not Found' }];

export async function mockGitHub(barePath, { whenDone } = {}) {
  const state = new HostState(barePath, 'refs/pull');
  /** Logs lie at another origin. These are the headers of each request to it. */
  const storageRequests = [];
  const storage = await listen((request, response) => {
    storageRequests.push(request.headers);
    response.end(state.statuses.find(({ id }) => `/${id}` === request.url).log);
  }, whenDone);
  const restPull = (pull) => ({
    number: pull.number,
    head: { ref: pull.branch, sha: pull.head, repo: { id: 1 } },
    base: { ref: pull.base, repo: { id: 1 } },
  });
  const isJob = ({ log }) => log !== undefined;
  const invalid = (message) => [422, { message: 'Validation Failed', errors: [{ code: 'custom', message }] }];

  const host = await serveApi(
    state,
    [
      ['POST /api/graphql', ({ body }) => [200, execute(body, graphRoot(state, host))]],
      [
        `GET ${REPO}`,
        () => [
          200,
          {
            default_branch: 'main',
            private: true,
            archived: false,
            owner: { login: 'acme' },
            permissions: { push: ACCOUNTS.tester.canWrite },
          },
          { 'x-oauth-scopes': host.scopes },
        ],
      ],
      [`GET ${REPO}/rules/branches/(.+)`, ({ page }, branch) => page(rulesetOf(state.rules.get(branch)))],
      [`GET ${REPO}/rulesets/7`, () => [200, { id: 7, current_user_can_bypass: 'never' }]],
      [
        `GET ${REPO}/pulls`,
        ({ page, query }) => {
          const isAskedFor = (pull) =>
            `acme:${pull.branch}` === query.head && (pull.state === 'open') === (query.state === 'open');
          return page(state.pulls.filter(isAskedFor).reverse().map(restPull));
        },
      ],
      [
        `POST ${REPO}/pulls`,
        ({ body }) => {
          const pull = state.open({ ...body, branch: body.head });
          if (pull === 'exists') return invalid(`A pull request already exists for acme:${body.head}.`);
          return pull === 'no-branch' ? invalid('The head or the base is not a branch.') : [201, restPull(pull)];
        },
      ],
      [
        `PATCH ${REPO}/pulls/(\\d+)`,
        ({ body }, number) => {
          state.update(state.pull(number), body);
          return [200, restPull(state.pull(number))];
        },
      ],
      // The token is an administrator's, so only a conflict stops it.
      [
        `PUT ${REPO}/pulls/(\\d+)/merge`,
        ({ body }, number) => {
          const pull = state.pull(number);
          if (body.sha !== pull.head)
            return [409, { message: 'Head branch was modified. Review and try the merge again.' }];
          const isAllowed = state.methods.includes(body.merge_method) && !state.rules.get(pull.base)?.queue;
          if (pull.state !== 'open' || !isAllowed || state.judge(pull).conflict)
            return [405, { message: 'Pull Request is not mergeable' }];
          const message = body.commit_title && `${body.commit_title}\n\n${body.commit_message}`;
          return [200, { sha: state.merge(pull, body.merge_method, message), merged: true, message: 'Merged' }];
        },
      ],
      [
        `GET ${REPO}/commits/(\\w+)/check-runs`,
        ({ page }, commit) => {
          const runs = state
            .statusesOf(commit)
            .filter(isJob)
            .map(({ id, name, state: result }) => ({
              id,
              name,
              conclusion: result === 'pending' ? null : STATES[result],
              html_url: `${host.webUrl}/runs/${id}`,
              output: { title: null, summary: null },
              app: { slug: 'github-actions' },
            }));
          return page(runs, (check_runs) => ({ total_count: runs.length, check_runs }));
        },
      ],
      [
        `GET ${REPO}/commits/(\\w+)/status`,
        ({ page }, commit) => {
          const all = state.statusesOf(commit).filter((status) => !isJob(status));
          const shown = all.map(({ name, state: result, summary, url }) => ({
            context: name,
            state: STATES[result],
            description: summary,
            target_url: url ?? null,
          }));
          return page(shown, (statuses) => ({ total_count: all.length, statuses }));
        },
      ],
      [`GET ${REPO}/actions/jobs/(\\d+)/logs`, (_, id) => [302, undefined, { location: `${storage}/${id}` }]],
      [
        `POST ${REPO}/statuses/(\\w+)`,
        ({ body }, commit) => {
          if (body.description.length > 140) return invalid('description is too long');
          const result = Object.keys(STATES).find((name) => STATES[name] === body.state);
          return [
            201,
            {
              id: state.addStatus({
                commit,
                name: body.context,
                state: result,
                summary: body.description,
                url: body.target_url,
              }).id,
            },
          ];
        },
      ],
      [
        `GET ${REPO}/collaborators/(.+)/permission`,
        (_, login) =>
          ACCOUNTS[login] ? [200, { permission: ACCOUNTS[login].canWrite ? 'write' : 'read' }] : NOT_FOUND,
      ],
      [
        `POST ${REPO}/issues/(\\d+)/comments`,
        ({ body }, number) => [
          201,
          { id: state.post(state.pull(number), state.pull(number).comments, 'tester', body.body).id },
        ],
      ],
      [
        `POST ${REPO}/pulls/(\\d+)/comments/(\\d+)/replies`,
        ({ body }, number, id) => {
          const pull = state.pull(number);
          const thread = pull.threads.find(({ posts }) => posts[0].id === Number(id));
          if (!thread) return NOT_FOUND;
          state.post(pull, pull.reviews, 'tester', '', { verdict: 'commented' });
          return [201, { id: state.post(pull, thread.posts, 'tester', body.body).id }];
        },
      ],
    ],
    whenDone,
  );
  const webUrl = `${host.origin}/acme/shop`;
  return Object.assign(host, state.driver(), {
    state,
    webUrl,
    storageRequests,
    scopes: 'repo, read:org',
    configure: (clone) => configureClone(clone, 'github', webUrl, { GH_ENTERPRISE_TOKEN: host.token }),
  });
}

function rulesetOf(rules) {
  if (!rules) return [];
  const { approvals = 0, checks = [], queue } = rules;
  return [
    { type: 'pull_request', ruleset_id: 7, parameters: { required_approving_review_count: approvals } },
    {
      type: 'required_status_checks',
      ruleset_id: 7,
      parameters: { required_status_checks: checks.map((context) => ({ context })) },
    },
    ...(queue ? [{ type: 'merge_queue', ruleset_id: 7 }] : []),
  ];
}

function graphRoot(state, host) {
  const connection =
    (items) =>
    ({ first = items.length, after }) => {
      const end = Number(after ?? 0) + Math.min(first, host.pageSize);
      return {
        totalCount: items.length,
        nodes: items.slice(Number(after ?? 0), end),
        pageInfo: { hasNextPage: end < items.length, endCursor: String(end) },
      };
    };
  const post = ({ id, login, body, time, commit, verdict, review }) => ({
    fullDatabaseId: String(id),
    author: { __typename: 'User', login },
    viewerDidAuthor: login === 'tester',
    body,
    createdAt: time,
    submittedAt: time,
    url: `${host.webUrl}#comment-${id}`,
    state: verdict?.toUpperCase().replace('-', '_') ?? 'SUBMITTED',
    commit: { oid: commit },
    originalCommit: { oid: commit },
    pullRequestReview: { fullDatabaseId: String(review ?? id) },
  });
  const thread = ({ id, path, line, isResolved, posts }) => ({
    id: `T${id}`,
    path,
    line,
    originalLine: line,
    diffSide: 'RIGHT',
    isResolved,
    comments: connection(posts.map(post)),
  });
  const pullRequest = (pull) => {
    const { conflict, changesRequested, lacksApproval, lacksChecks } = state.judge(pull);
    const results = state.statusesOf(pull.head).map((status) => STATES[status.state].toUpperCase());
    const counts = ['FAILURE', 'PENDING', 'SUCCESS'].map((name) => ({
      state: name,
      count: results.filter((result) => result === name).length,
    }));
    const overall = counts.find(({ count }) => count > 0)?.state;
    const isBlocked = changesRequested || lacksApproval || lacksChecks;
    const rollup = overall && {
      state: overall,
      contexts: { checkRunCountsByState: counts, statusContextCountsByState: [] },
    };
    const firstThatHolds = (facts) => Object.keys(facts).find((name) => facts[name]);
    return {
      ...pull,
      id: `P${pull.number}`,
      url: `${host.webUrl}/pull/${pull.number}`,
      state: pull.state.toUpperCase(),
      isDraft: false,
      headRefName: pull.branch,
      headRefOid: pull.head,
      baseRefName: pull.base,
      mergeCommit: pull.mergeCommit && { oid: pull.mergeCommit },
      mergeable: conflict ? 'CONFLICTING' : 'MERGEABLE',
      mergeStateStatus: firstThatHolds({
        DIRTY: conflict,
        BLOCKED: isBlocked,
        UNSTABLE: overall && overall !== 'SUCCESS',
        CLEAN: true,
      }),
      reviewDecision: firstThatHolds({ CHANGES_REQUESTED: changesRequested, REVIEW_REQUIRED: lacksApproval }),
      isInMergeQueue: Boolean(pull.isQueued),
      isMergeQueueEnabled: Boolean(state.rules.get(pull.base)?.queue),
      totalCommentsCount: pull.comments.length + pull.threads.flatMap(({ posts }) => posts).length,
      commits: { nodes: [{ commit: { oid: pull.head, statusCheckRollup: rollup } }] },
      reviews: connection(pull.reviews.map(post)),
      reviewThreads: connection(pull.threads.map(thread)),
      comments: connection(pull.comments.map(post)),
    };
  };
  return {
    viewer: { login: 'tester' },
    node: ({ id }) => state.pulls.flatMap(({ threads }) => threads.map(thread)).find((found) => found.id === id),
    repository: {
      viewerPermission: 'WRITE',
      viewerDefaultMergeMethod: 'SQUASH',
      squashMergeAllowed: state.methods.includes('squash'),
      mergeCommitAllowed: state.methods.includes('merge'),
      rebaseMergeAllowed: state.methods.includes('rebase'),
      ref: { refUpdateRule: host.olderProtection },
      pullRequest: ({ number }) => (state.pull(number) ? pullRequest(state.pull(number)) : { errorType: 'NOT_FOUND' }),
    },
    enqueuePullRequest({ input }) {
      const pull = state.pull(input.pullRequestId.slice(1));
      if (input.expectedHeadOid !== pull.head) return { errorType: 'UNPROCESSABLE' };
      state.update(pull, { isQueued: true });
      return { mergeQueueEntry: { id: `Q${pull.number}` } };
    },
  };
}

/** Gives just the fields that the query asks for. A field that is a function gets the arguments. */
function execute({ query, variables }, root) {
  const [operation, ...fragments] = parse(query).definitions;
  const errors = [];
  const select = (value, selectionSet, path) => {
    if (value?.errorType) errors.push({ type: value.errorType, path, message: 'That cannot be done.' });
    if (value === undefined || value === null || value.errorType) return null;
    if (!selectionSet) return value;
    if (Array.isArray(value)) return value.map((item) => select(item, selectionSet, path));
    const parts = selectionSet.selections.map((node) => {
      if (node.kind !== 'Field') {
        const fragment = node.selectionSet ? node : fragments.find(({ name }) => name.value === node.name.value);
        return select(value, fragment.selectionSet, path);
      }
      const args = node.arguments.map((argument) => [
        argument.name.value,
        valueFromASTUntyped(argument.value, variables),
      ]);
      const field = value[node.name.value];
      const key = (node.alias ?? node.name).value;
      return {
        [key]: select(typeof field === 'function' ? field(Object.fromEntries(args)) : field, node.selectionSet, [
          ...path,
          key,
        ]),
      };
    });
    return Object.assign({}, ...parts);
  };
  const data = select(root, operation.selectionSet, []);
  return errors.length > 0 ? { data, errors } : { data };
}
