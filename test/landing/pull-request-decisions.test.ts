import { expect, test } from 'vitest';
import { standingReviews } from '../../lib/forges/feedback.js';
import { decide } from '../../lib/landing/pull-requests/decide.js';
import { isOurTitle, markOf, newBody, renewedBody } from '../../lib/landing/pull-requests/description.js';
import { relayedThreads, requestsIn } from '../../lib/landing/pull-requests/requests.js';

const COMMON = { target: 'main', base: 'main', below: [], isOutdated: false };

/** By default, one that lacks nothing under `automerge`. */
function open({ on = 'main', waitsFor = [], ci = {}, ...facts } = {}) {
  return {
    ...COMMON,
    state: 'open',
    pullRequest: { base: on, waitsFor },
    isLagging: false,
    owesReplies: false,
    isBaseOurs: true,
    requests: null,
    conflicts: [],
    isBehind: false,
    hasLandedCommits: false,
    ci: { checks: [], onTarget: [], onBase: [], isExpected: false, ...ci },
    isChecked: true,
    mayCheck: true,
    isDescribed: true,
    awaitedApproval: null,
    automerge: true,
    barToMerge: null,
    ...facts,
  };
}

function ended(state, facts) {
  const pullRequest = { url: 'https://example.com/1', base: 'main' };
  return { ...COMMON, state, pullRequest, landedAs: null, unfinished: [], hasUnseenWord: false, ...facts };
}

const unopened = (facts) => ({ ...COMMON, state: 'none', isOnTarget: false, ...facts });
const build = (state) => [{ name: 'build', state }];
const failing = (ci, facts) => open({ ci: { checks: build('failed'), ...ci }, ...facts });
const STACKED = { below: ['lower'], base: 'lower', on: 'lower' };

test.each([
  ['new work gets one', unopened(), 'open'],
  ['work that the target has gets none', unopened({ isOnTarget: true }), 'leave'],
  ['outdated work gets none', unopened({ isOutdated: true }), 'leave'],

  ['one that lacks nothing is merged', open(), 'merge'],
  ['a person merges it by default', open({ automerge: false }), 'wait: merge'],
  ['a hold of ours stops the merge', open({ awaitedApproval: 'tests changed' }), 'wait: approval'],
  ['a bar stops the merge', open({ barToMerge: 'it has changed' }), 'wait: merge'],
  ['an unseen note stops the merge', open({ isOutdated: true }), 'leave'],
  ['an unchecked head is checked', open({ isChecked: false }), 'check'],
  ['a head that cannot be checked is not merged', open({ isChecked: false, mayCheck: false }), 'wait: check'],
  ['the host hears of a hold', open({ isDescribed: false, awaitedApproval: 'held' }), 'describe'],
  ["the host's approval is awaited", open({ waitsFor: ['approval'] }), 'wait: review'],
  ['a draft is awaited', open({ waitsFor: ['draft'] }), 'wait: review'],
  ['an unknown rule is for a person', open({ waitsFor: ['rules'] }), 'wait: merge'],
  ['the merge queue is awaited', open({ waitsFor: ['queue'] }), 'wait: host'],
  ['an undecided host is awaited', open({ waitsFor: ['checking'] }), 'wait: host'],
  ['an old head is not judged', failing({}, { isLagging: true }), 'wait: host'],
  ['a branch that must be up to date is updated', open({ waitsFor: ['behind'], isBehind: true }), 'update'],
  ['but not for a person', open({ waitsFor: ['behind'], isBehind: true, automerge: false }), 'wait: merge'],

  ['running CI is awaited', open({ ci: { checks: build('pending') } }), 'wait: ci'],
  [
    'a manual job is for a person',
    open({ ci: { checks: [{ ...build('pending')[0], isManual: true }] } }),
    'wait: review',
  ],
  ['CI that is yet to start is awaited', open({ ci: { isExpected: true } }), 'wait: ci'],
  ['a required check is awaited', open({ waitsFor: ['ci-running'] }), 'wait: ci'],
  ['failed CI goes back', failing({ onTarget: build('passed') }), 'ci-failed'],
  ['also where the target has no such check', failing(), 'ci-failed'],
  ['but not if the target fails too', failing({ onTarget: build('failed') }), 'wait: target'],
  ["nor before the target's result is in", failing({ onTarget: build('pending') }), 'wait: ci'],
  [
    'a failure that the target has mended is merged away',
    failing({ onBase: build('failed') }, { isBehind: true }),
    'update',
  ],
  [
    "a failure beside the target's goes back",
    failing({ checks: [...build('failed'), { name: 'lint', state: 'failed' }], onTarget: build('failed') }),
    'ci-failed',
  ],

  ['requested changes go back', open({ requests: { items: [], ids: [] } }), 'relay'],
  ['a new round answers its threads first', open({ owesReplies: true, isLagging: true }), 'reply'],
  ['a conflict goes back', open({ conflicts: ['a'] }), 'conflict'],
  ["the host's stale conflict does not", open({ waitsFor: ['conflict'] }), 'wait: host'],
  ['a conflict that git can merge needs no worker', open({ waitsFor: ['conflict'], isBehind: true }), 'update'],

  ['an upper one is never merged into the lower', open(STACKED), 'wait: below'],
  ['nor blamed for it', failing({}, { ...STACKED, conflicts: ['a'] }), 'wait: below'],
  ['it moves to the target once the lower has landed', open({ on: 'lower' }), 'retarget'],
  ['and then loses the squashed commits', open({ hasLandedCommits: true }), 'update'],
  ["a person's choice of base stands", open({ on: 'release', isBaseOurs: false }), 'wait: merge'],

  ['a merged one is done', ended('merged', { landedAs: 'abc' }), 'finish'],
  ['after what is below it', ended('merged', { landedAs: 'abc', below: ['lower'] }), 'wait: below'],
  ['an open prerequisite asks', ended('merged', { landedAs: 'abc', unfinished: ['other'] }), 'ask'],
  ['an unseen note asks', ended('merged', { landedAs: 'abc', hasUnseenWord: true }), 'ask'],
  ['a merge elsewhere asks', ended('merged'), 'ask'],
  ['a closed one asks', ended('closed'), 'ask'],
  ['unless it was merged by hand', ended('closed', { landedAs: 'abc' }), 'finish'],
])('%s', (_, facts, expected) => {
  const step = decide(facts);
  expect(step.kind === 'wait' ? `wait: ${step.waitsFor}` : step.kind).toBe(expected);
});

const said = (id, login, fields) => ({
  id,
  author: { login, canWrite: login !== 'stranger' },
  body: `${login} ${id}`,
  order: Number(id),
  url: null,
  isOurs: login === 'us',
  ...fields,
});
const thread = (...comments) => ({ id: 't', path: 'a.js', line: 3, comments });
const asks = (id, login) => said(id, login, { verdict: 'changes-requested' });
const feedback = (parts) => ({ reviews: [], threads: [], comments: [], ...parts });

test.each([
  ["a writer's request", { reviews: [asks('1', 'ada')] }, [], ['ada 1']],
  ['only once', { reviews: [asks('1', 'ada')] }, ['review:1'], null],
  ["a stranger's request", { reviews: [asks('1', 'stranger')], threads: [thread(said('2', 'stranger'))] }, [], null],
  [
    "a stranger's words beside a writer's",
    {
      reviews: [asks('1', 'stranger')],
      threads: [thread(said('2', 'stranger'), said('3', 'ada'))],
      comments: [said('4', 'stranger'), said('5', 'ada')],
    },
    [],
    ['ada 5', 'ada 3'],
  ],
  ['a remark outside any thread', { comments: [said('1', 'ada')] }, [], null],
  [
    "an approver's remark",
    { reviews: [said('2', 'ada', { verdict: 'approved' })], threads: [thread(said('1', 'ada'), said('2', 'ada'))] },
    [],
    null,
  ],
  [
    'a remark after the approval',
    { reviews: [said('1', 'ada', { verdict: 'approved' })], threads: [thread(said('2', 'ada'))] },
    [],
    ['ada 2'],
  ],
  ['our own reply', { threads: [thread(said('1', 'ada'), said('2', 'us'))] }, ['thread:1'], null],
  [
    'an answer to our reply',
    { threads: [thread(said('1', 'ada'), said('2', 'us'), said('3', 'ada'))] },
    ['thread:1'],
    ['ada 1', 'ada 3'],
  ],
])('what a worker gets of %s', (_, parts, relayed, bodies) => {
  expect(requestsIn(feedback(parts), relayed)?.items.map(({ body }) => body) ?? null).toEqual(bodies);
});

test.each([
  ['changes-requested changes-requested', [0, 1]],
  ['changes-requested approved changes-requested changes-requested', [2, 3]],
  ['changes-requested dismissed changes-requested', [2]],
  ['changes-requested dismissed', []],
  ['approved approved', [1]],
])("of one account's verdicts %s, %j stand", (verdicts, standing) => {
  const reviews = verdicts.split(' ').map((verdict, id) => ({ id, verdict, account: { login: 'ada' } }));
  expect(standingReviews(reviews).map(({ id }) => id)).toEqual(standing);
});

test('only a thread that a worker was given is answered, under a key that later remarks do not change', () => {
  const threads = [thread(said('1', 'ada'), said('2', 'stranger')), thread(said('3', 'ada'))];
  expect(relayedThreads(feedback({ threads }), ['thread:1']).map(({ key }) => key)).toEqual(['thread:1']);
});

test('a title is renewed only while the host has the one that we gave it', () => {
  expect(isOurTitle('Old', 'New', markOf('Old'))).toBe(true);
  expect(isOurTitle('New', 'New', markOf('Old'))).toBe(true);
  expect(isOurTitle('Mine', 'New', markOf('Old'))).toBe(false);
  expect(isOurTitle('Old', 'New', undefined)).toBe(false);
});

test('a description is renewed around what people wrote, and never over it', () => {
  const body = `Mine, above\r\n${newBody('Old\ntext', '- [x] Tested').replaceAll('\n', '\r\n')}`;
  expect(renewedBody(body, 'New $& text', false)).toBe(`Mine, above\n${newBody('New $& text', '- [x] Tested')}`);
  expect(renewedBody(body, 'Old\ntext', false)).toBe(body);
  expect(renewedBody(body.replace('Old', 'Corrected'), 'New', false)).toBeUndefined();
  expect(renewedBody('All mine', 'New', false)).toBeUndefined();
  expect(renewedBody('All mine', 'New', true)).toBe(`All mine\n\n${newBody('New', '')}`);
});
