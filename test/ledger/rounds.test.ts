import { expect, test } from 'vitest';
import { afterRound, firstApproach, needsToLead, staysWithin, whatGoesAhead } from '../../lib/ledger/rounds/decide.js';

const FRESH = { mustLead: false, mustPushAlone: false, narrowTo: undefined };
const entry = (type, subject, rest = {}) => ({ type, subject, body: {}, ...rest });
const CLAIM = entry('claim', 'a');
const EDIT = entry('edit', 'b', { body: { definition: { after: ['c'], parent: 'd' } } });

const led = (status, rest = {}) => ({
  role: 'leader',
  status,
  hadFollowers: false,
  hasBacklog: false,
  entries: [CLAIM, EDIT],
  ...rest,
});
const followed = (status, share) => ({ role: 'follower', status, share });

test.each([
  ['an accepted push is confirmed', led('accepted'), 'confirm', {}],
  ['so is one that had followers', led('accepted', { hadFollowers: true }), 'confirm', {}],
  ['a lost race is run again', led('outrun'), 'try-again', {}],
  [
    'a race lost with a backlog is narrowed to the tasks and their links',
    led('outrun', { hasBacklog: true }),
    'try-again',
    { narrowTo: new Set(['a', 'b', 'c', 'd']) },
  ],
  ['the refusal of a lone push is final', led('declined', { hasBacklog: true }), 'report-declined', {}],
  [
    'a refused shared push is made again alone',
    led('declined', { hadFollowers: true }),
    'try-again',
    { mustLead: true, mustPushAlone: true },
  ],
  ['a push without an answer is never repeated', led('unknown', { hadFollowers: true }), 'report-unknown', {}],
  ["a follower's accepted commit is confirmed", followed('accepted', 'commit'), 'confirm', {}],
  ['after a lost race it may follow again', followed('outrun', 'commit'), 'try-again', {}],
  ['after a refusal it asks the host itself', followed('declined', 'commit'), 'try-again', { mustLead: true }],
  ['so it does when it was left out', followed('unsent', 'commit'), 'try-again', { mustLead: true }],
  ['its commit is in doubt when the leader has gone', followed('unknown', 'commit'), 'report-unknown', {}],
  ['its answer stands if the round does', followed('accepted', 'answer'), 'give-answer', {}],
  ['an answer that rests on lost commits is dropped', followed('outrun', 'answer'), 'try-again', {}],
  ['an answer is in no doubt, as nothing of it was pushed', followed('unknown', 'answer'), 'try-again', {}],
  ['with no share, an accepted round settles nothing', followed('accepted', 'nothing'), 'try-again', {}],
  ['one that was too slow for its turn leads', followed('unsent', 'nothing'), 'try-again', { mustLead: true }],
])('%s', (_, round, verdict, change) => {
  expect(afterRound(FRESH, round)).toEqual({ verdict, approach: { ...FRESH, ...change } });
});

test.each([
  [{ isSlow: false, movesBranch: false }, {}],
  [{ isSlow: true, movesBranch: false }, { mustLead: true }],
  [
    { isSlow: false, movesBranch: true },
    { mustLead: true, mustPushAlone: true },
  ],
])('a write with %o starts with %o', (write, change) => {
  expect(firstApproach(write)).toEqual({ ...FRESH, ...change });
});

test.each([
  ['a claim', CLAIM, false, false, false],
  ['a handoff', entry('yield', 'a'), true, false, true],
  ['a submission', entry('yield', 'a', { annotations: { submission: {} } }), true, false, false],
  ['a redaction', entry('redact', null), true, true, false],
])('what %s sends ahead of its commit', (_, written, leads, holdsBackReports, sharesReports) => {
  expect(needsToLead([written])).toBe(leads);
  expect(whatGoesAhead([written])).toEqual({ holdsBackReports, sharesReports });
});

test('a narrowed round may add tasks, and touch only those that it was narrowed to', () => {
  expect(staysWithin(new Set(['a']), [CLAIM, entry('add', null)])).toBe(true);
  expect(staysWithin(new Set(['a']), [CLAIM, EDIT])).toBe(false);
});
