// The checks on who steers an agent and on what is merged, in the form that removals.js describes.

const decisions = (name) => ['test/landing/pull-request-decisions.test.ts', name];

export const PULL_REQUESTS = {
  'lib/landing/pull-requests/requests.ts': [
    ['pull request: only writers steer', 'author.canWrite && ', '', decisions("a stranger's words")],
    [
      'pull request: an approval covers no later comment',
      ' && approval.order >= order',
      '',
      decisions('a remark after the approval'),
    ],
  ],
  'lib/landing/pull-requests/decide.ts': [
    ['pull request: no merge past a hold', 'if (awaitedApproval)', 'if (false)', decisions('a hold of ours')],
  ],
};
