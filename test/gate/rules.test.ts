import { expect, test } from 'vitest';
import { applyRules } from '../../lib/gate/rules.js';
import { makerOf } from '../../lib/model/authorship.js';
import { countedApprovals } from '../../lib/model/stage.js';

const NOTHING = { asked: 0, changesPolicy: false, protectedPaths: [], isReviewAsked: false, weakened: [], held: [] };

test.each([
  ['an ordinary change needs nothing', {}, 0, false],
  ['the policy asks for its count', { asked: 2, changesPolicy: true }, 2, true],
  ['held work needs a reviewer', { held: [{ reason: 'it takes tests away' }] }, 1, false],
  ['a run with a reviewer needs one', { isReviewAsked: true }, 1, false],
  ['weakened requirements need a reviewer', { weakened: [{ agent: 'bot', text: 'removed it' }] }, 1, false],
  ['a change to the policy needs a person', { changesPolicy: true }, 1, true],
  ['a protected path needs a person', { protectedPaths: ['ci.yml'] }, 1, true],
])('%s', (_, facts, approvals, needsPerson) => {
  expect(applyRules({ ...NOTHING, ...facts })).toMatchObject({ approvals, needsPerson });
});

test.each([
  ['any approval counts where the gate asks no more', {}, {}, 1],
  ["a person's approval counts for a person's gate", { person: true }, { person: true }, 1],
  ["an agent's approval does not count for a person's gate", { person: true }, { person: false }, 0],
  ['nor does one that does not say who gave it', { person: true }, {}, 0],
  ['an approval counts for the hold that it names', { hold: 'hold' }, { hold: 'hold' }, 1],
  ['an approval that could not see the hold does not count', { hold: 'hold' }, { person: true }, 0],
])('%s', (_, asked, approval, counted) => {
  const entry = { position: 2, author: { key: 'key', agent: 'reviewer', session: null }, annotations: { approval } };
  const board = { entry: () => entry, trusts: () => true };
  const gate = { approvals: 1, reviewers: null, since: null, reasons: [], ...asked };
  expect(countedApprovals(board, { approvals: ['approval'], authors: [], gate })).toHaveLength(counted);
});

const DISPATCHED = { type: 'claim', annotations: { dispatched: {} } };
const BY_HAND = { type: 'claim' };

test.each([
  ["a person's own work", [BY_HAND], { byAgent: false }, null, 'person'],
  ["a person's work in a session of their own", [BY_HAND], { byAgent: false }, 'session', 'person'],
  ["an agent's work", [BY_HAND], { byAgent: true }, null, 'agent'],
  ["a submission that does not say, from an agent's session", [BY_HAND], {}, 'session', 'agent'],
  ['work under run, whatever its submission says', [DISPATCHED], { byAgent: false }, null, 'run'],
  ['work that an agent under run claimed anew', [DISPATCHED, BY_HAND], { byAgent: true }, null, 'run'],
  ['work that a person took over from run', [DISPATCHED, BY_HAND], { byAgent: false }, null, 'person'],
  [
    'a task that was done under run, and reopened',
    [DISPATCHED, { type: 'done' }, BY_HAND],
    { byAgent: true },
    null,
    'agent',
  ],
])('the maker of %s', (_, earlier, submission, session, maker) => {
  const submitted = { preconditions: { claim: earlier.length - 1 }, author: { session }, annotations: { submission } };
  const history = [...earlier, submitted].map((entry, position) => ({ ...entry, position }));
  const board = { entry: (position) => history[position], effectiveHistory: () => history };
  expect(makerOf(board, { submission: { id: earlier.length } })).toBe(maker);
});
