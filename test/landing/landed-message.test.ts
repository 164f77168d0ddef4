import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { describeChange, messageOf, wholeResult } from '../../lib/project/landed-message.js';
import { commitMessageIn, withoutClosingOffer } from '../../lib/views/last-words.js';

const RUNS = 'Add the cart\n\nCommitted-by: git handoff run\n';
const OURS = 'Handoff-Task: cart';

/** `messages` and `results` are oldest first. */
function landed(messages, results) {
  const commits = messages.toReversed().map((message) => ({ message, parents: ['parent'] }));
  return messageOf(describeChange({ title: 'Add the cart', commits, results }), [OURS]);
}

test.each([
  ['no commit of its own', [RUNS], ['It totals.'], `Add the cart\n\nIt totals.\n\n${OURS}`],
  [
    'one commit, with footers of both kinds',
    ['feat(api)!: drop v1\n\nIt was slow.\n\nBREAKING CHANGE: use v2,\nwhich pages\nFixes #12\nSigned-off-by: A <a@x>'],
    [null],
    `feat(api)!: drop v1\n\nIt was slow.\n\nBREAKING CHANGE: use v2,\nwhich pages\nFixes #12\n\nSigned-off-by: A <a@x>\n${OURS}`,
  ],
  ['a result that repeats the commit', ['Total it\n\nIn cents.'], ['In cents.'], `Total it\n\nIn cents.\n\n${OURS}`],
  ['a subject that says nothing', ['wip', 'fixup! wip'], ['It totals.'], `Add the cart\n\nIt totals.\n\n${OURS}`],
  [
    'several commits',
    ['Add the model\n\nIn cents.\n\nRefs: A-1', 'Add the page\n\nRefs: A-1'],
    [null],
    `Add the cart\n\n* Add the model\n\nIn cents.\n\n* Add the page\n\nRefs: A-1\n${OURS}`,
  ],
  [
    'several conventional commits',
    ['test: cover totals', 'feat: add a cart', 'fix: round'],
    [null],
    `feat: add a cart\n\n* test: cover totals\n\n* fix: round\n\n${OURS}`,
  ],
  [
    'a round of fixes',
    ['Total it', 'Address review comments\n\nCo-authored-by: B <b@x>'],
    ['It totals.', 'Addressed points 2 and 4.'],
    `Total it\n\nIt totals.\n\nCo-authored-by: B <b@x>\n${OURS}`,
  ],
  [
    'its only commit is a mend',
    [RUNS, 'Rename sum'],
    ['It totals.', 'It also rounds.'],
    `Add the cart\n\nIt totals.\n\nIt also rounds.\n\n* Rename sum\n\n${OURS}`,
  ],
  [
    'the latest offered message',
    [RUNS, RUNS, RUNS],
    ['Commit message: Old', 'As asked.\n\nCommit message:\nNew\n\nWhy.\n\nFixes: A-1', 'Resolved the conflicts.'],
    `New\n\nWhy.\n\nFixes: A-1\n${OURS}`,
  ],
  ['a forged trailer', ['Total it\n\nHandoff-Task: other'], [null], `Total it\n\n${OURS}`],
])('the landed message: %s', (_, messages, results, expected) => {
  expect(landed(messages, results)).toBe(`${expected}\n`);
});

test('what a person has overruled is left out, but for its footers', () => {
  const message = 'feat!: use dollars\n\nNo more euros.\n\nFixes #12';
  const commits = [{ message, parents: ['parent'], committedAt: '2031-01-01T10:00:00Z' }];
  const account = {
    title: 'Prices',
    commits,
    results: ['Commit message:\nfeat: use euros'],
    overruledAt: '2031-01-01T11:00:00Z',
  };
  expect(describeChange(account)).toEqual({ subject: 'feat: use euros', body: '', footers: ['Fixes #12'] });
});

test('git finds our trailer behind any footer, and a long message is whole', () => {
  const body = 'word '.repeat(5000).trim();
  const message = landed([RUNS], [`Commit message:\nfeat: it\n\n${body}\n\nBREAKING CHANGE: all\n---\nof it`]);
  expect(message).toContain(body);
  expect(String(execFileSync('git', ['interpret-trailers', '--parse'], { input: message }))).toBe(`${OURS}\n`);
});

test("a task's result is not its last round's reply", () => {
  expect(wholeResult(['It totals.', 'Addressed the review feedback.'])).toBe('It totals.');
  expect(wholeResult([null])).toBe(null);
});

test.each([
  ['It totals.\n\nLet me know if you want more.', 'It totals.'],
  ['It totals. Would you like me to add a page? Happy to help!', 'It totals.'],
  ['It totals.\n\nIf you want, I can also:\n- add a page\n- add docs', 'It totals.'],
  ['- totals\n- rounds\n\n---\n\nLet me know!', '- totals\n- rounds'],
  ['If you want cents, pass --cents.', 'If you want cents, pass --cents.'],
  ['The button says "Let me know". It totals.', 'The button says "Let me know". It totals.'],
])('the closing offer of %j', (reply, kept) => expect(withoutClosingOffer(reply)).toBe(kept));

test.each([
  ['Commit message:\nfix: it\n\nUse:\n```\nx()\n```\nThat is all.', 'fix: it\n\nUse:\n```\nx()\n```\nThat is all.'],
  ['## Commit message\n\n```text\nfix: it\n```\n\nAnything else?', 'fix: it'],
  ['Commit message: `fix: it`\n\nLet me know if it fits.', 'fix: it'],
  ['Commit message: reworded, as asked.\n\nCommit message:\nfix: it', 'fix: it'],
  [
    'Commit message:\nLint\n\nIt reads each\ncommit message: all of it.',
    'Lint\n\nIt reads each\ncommit message: all of it.',
  ],
  ['Commit messages are linted now.', undefined],
])('the commit message in %j', (reply, message) => expect(commitMessageIn(reply)).toBe(message));
