import { expect, test } from 'vitest';
import { isTakenBack } from '../../lib/model/stack.js';

const by = (agent, type, annotations) => ({ type, author: { agent }, annotations });
const returned = (why) => by('merge-queue', 'redirect', { returned: { why } });
const ROUND = [by('bot', 'close'), by('bot', 'claim'), by('bot', 'yield', { submission: {} })];
const LANDING = [by('merge-queue', 'resume'), by('merge-queue', 'done', { landing: {} })];

test.each([
  ['waits', [by('person', 'note', { approval: {} })], false],
  ['is held', [by('merge-queue', 'resume'), by('merge-queue', 'yield', { held: {} })], false],
  ['lands', LANDING, false],
  ['lands after a conflict is resolved', [returned('conflict'), ...ROUND, ...LANDING], false],
  [
    'is steered while a conflict is resolved',
    [returned('conflict'), by('person', 'edit', { word: {} }), ...ROUND],
    true,
  ],
  ['is stopped then', [returned('conflict'), by('person', 'block', { stopped: {} }), ...ROUND], true],
  ['gets a note once it has landed', [...LANDING, by('person', 'note', { word: {} })], false],
  ['is rejected', [returned('rejected')], true],
  ['fails, and lands in another round', [returned('failed'), ...ROUND, ...LANDING], true],
  ['goes back with what is below it', [returned('outdated')], true],
  ['is withdrawn', [by('bot', 'close')], true],
  ['is withdrawn after a conflict was resolved', [returned('conflict'), ...ROUND, by('bot', 'close')], true],
  ['is abandoned while a conflict is resolved', [returned('conflict'), by('person', 'abandon')], true],
  ['is reverted', [...LANDING, by('person', 'reopen', { revert: {} })], true],
])('whether a submission that %s is taken back', (_, since, expected) => expect(isTakenBack(since)).toBe(expected));
