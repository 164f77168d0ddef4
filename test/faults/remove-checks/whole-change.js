// The checks of what an agent leaves, in the form that removals.js describes.

const alone = (name) => ['test/faults/night.test.ts', `(${name})`];
const rarer = (name) => ['test/faults/whole-change.test.ts', name];
const TOLD = ['test/dispatcher/whole-change.test.ts', 'is told of all'];
const HOOKS = ['test/dispatcher/whole-change.test.ts', 'the hooks judge'];
const OWN_SUBMIT = ['test/dispatcher/whole-change.test.ts', 'own submit meets'];

export const WHOLE_CHANGE = {
  'lib/gate/whole-change/facts.ts': [
    ['change: markers', /await markedPaths\(.*\),\n/, '[],\n', alone('markers_committed')],
    ['change: dropped commits', 'dropped.map(shortId)', '[]', rarer('between two machines')],
    ['change: nothing undone', 'undoing?.paths', '[]', alone('reset_soft')],
    ['change: committed litter', 'await litterAmong(git, added, target.commit, textOf(task))', '[]', TOLD],
    [
      'change: committed repositories',
      'await strayRepositories(git, changes, head.commit)',
      '[]',
      rarer('committed as a link'),
    ],
    ['change: links', 'await outwardLinks(git, changes)', '[]', alone('outward_link')],
    ['change: commits left behind', 'await leftBehind(work, journal)', '[]', alone('branch_left')],
    ['change: the stash', '...(await stashFacts(work, journal)),', '', alone('stashed')],
    ['change: ignored source', 'await ignoredSource(git, journal)', '[]', alone('ignored_source')],
    ['change: unpushed submodules', 'await unpushedSubmodules(git, changes)', '[]', rarer('in a submodule')],
  ],
  'lib/gate/whole-change/stashes.ts': [
    ["change: another's stash", 'takenStashes.push(id)', '{}', alone('stash_of_another')],
  ],
  'lib/gate/whole-change/undone.ts': [
    ['change: copies of dropped commits', 'former.size > 0', 'false', alone('force_pushed_and_rebased')],
  ],
  'lib/gate/whole-change/admit.ts': [
    ["change: an agent's own submit", '!isDispatched(board, task)', 'true', OWN_SUBMIT],
    ["change: hooks on an agent's own submit", 'if (refusal) throw refusal;', '', OWN_SUBMIT],
  ],
  'lib/gate/whole-change/commit-hooks.ts': [['change: commit-msg', "this.folders.has('commit-msg')", 'false', HOOKS]],
  'lib/dispatcher/collect/hand-in.ts': [['change: pre-commit', 'if (refusal) throw refusal;', '', HOOKS]],
  'lib/dispatcher/collect/collect.ts': [
    ['change: a rebase is finished', 'await continueOperation(repository)', '[]', alone('rebase_resolved')],
  ],
  'lib/git/commit-work.ts': [
    ['change: overlooked files', 'await stopOverlooking(git, changed);', '', alone('overlooked')],
  ],
  'lib/dispatcher/judge.ts': [
    ['change: a question', 'if (question) {', 'if (false) {', alone('question')],
    ['change: a moved target', 'if (commits.length > 0) {', 'if (false) {', rarer('commits on the target')],
  ],
  'lib/landing/submit.ts': [['change: a question as a result', 'if (question) {', 'if (false) {', OWN_SUBMIT]],
};
