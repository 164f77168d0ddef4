// The safety checks of the board in a browser, in the form that removals.js describes.

const GUARDED = ['test/web/server.test.ts', 'without the token'];
const BOUND = ['test/gate/holds.test.ts', 'waits for a reviewer who saw that'];
const UNSEEN = ['test/web/act.test.ts', 'not reopened unseen'];

export const BOARD = {
  'lib/web/server.ts': [
    ['board: the token', 'if (!isOwn || !isToken) {', 'if (!isOwn) {', GUARDED],
    ['board: the Host and the Origin', 'if (!isOwn || !isToken) {', 'if (!isToken) {', GUARDED],
  ],
  'lib/actions/ownership/reopen.ts': [
    ['board: a reopening is bound to what was shown', 'assertOwnershipSeen(task, request);', '', UNSEEN],
  ],
  'lib/web/act.ts': [['board: a verdict is bound to the revision', ' expectRevision: revision,', '', BOUND]],
};
