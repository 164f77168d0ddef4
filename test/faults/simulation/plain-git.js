// Operations that are ordinary git commands. A push runs the real pre-push hook, and so the command-line program.
import assert from 'node:assert/strict';

const FAILURES = {
  'remote-unreachable': /Could not read from remote repository/,
  'branch-fenced': /you no longer hold/,
  'push-rejected': /\[rejected\]|this push would drop|has commits that this clone has not fetched/,
};

export const PLAIN_GIT = {
  'git fetch': (clone) => run(clone, 'fetch', '-q', '--prune'),
  'git push'(clone) {
    clone.git('commit', '-qam', 'Work', '--allow-empty');
    run(clone, 'push', '-q', 'origin', 'HEAD');
  },
  'git push refs': (clone) => run(clone, 'push', '-q', 'origin', 'refs/handoff/*:refs/handoff/*'),
};

function run(clone, ...args) {
  const { status, stderr } = clone.tryGit(...args);
  // The hook lets code through even if the program crashes.
  assert.doesNotMatch(stderr, /^\s+at |internal error|not on PATH/m);
  if (status === 0) return;
  const code = Object.keys(FAILURES).find((each) => FAILURES[each].test(stderr));
  throw new clone.library.HandoffError('refused', code ?? 'git-failed', stderr);
}
