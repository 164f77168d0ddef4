import { expect, test } from 'vitest';
import { parseLineComment } from '../../lib/model/line-comments.js';
import { excerptOfDiff, orderedDiff } from '../../lib/views/diff-text.js';
import { inReviewOrder } from '../../lib/views/review-order.js';
import { pointsIn } from '../../lib/views/verdict-words.js';

test.each([
  ['a b.js:12:At 10:30: no', { file: 'a b.js', line: 12, text: 'At 10:30: no' }],
  ['a.js:1: one\ntwo', { file: 'a.js', line: 1, text: 'one\ntwo' }],
  ['a.js:0:text', undefined],
  ['a.js:3: ', undefined],
  ['Looks good', undefined],
])('the comment %j', (words, comment) => expect(parseLineComment(words)).toEqual(comment));

test("a reviewer's points on lines are parted from the rest, and nothing is lost", () => {
  const reply = [
    'Two faults, found at 10:30: both small.',
    '1. `lib/a.js:12` - It throws.',
    '   Guard it:',
    '```',
    'b.js:1: not a point',
    '```',
    '- **lib/b.js:3-5**: Dead code.',
    '',
    'Also add a test.',
  ];
  expect(pointsIn(reply.join('\n'))).toEqual({
    text: 'Two faults, found at 10:30: both small.\nAlso add a test.',
    comments: [
      { file: 'lib/a.js', line: 12, text: '1. It throws.\n   Guard it:\n```\nb.js:1: not a point\n```' },
      { file: 'lib/b.js', line: 3, text: '(to line 5) Dead code.' },
    ],
  });
});

test('source and tests come before what a program made', () => {
  const ordered = ['package.json', 'src/lock.ts', 'a_test.go', 'README.md', 'app.min.js', 'Cargo.lock', 'go.sum'];
  const given = [5, 4, 3, 2, 0, 6, 1].map((index) => ordered[index]);
  expect(inReviewOrder(given, (path) => path)).toEqual(ordered);
});

test('no large file pushes another out of a long diff', () => {
  const file = (path, count) => `diff --git a/${path} b/${path}\n${`+in ${path}\n`.repeat(count)}`;
  const diff = orderedDiff(` stat\n${file('package-lock.json', 9000)}${file('big.js', 9000)}${file('small.js', 1)}`);
  expect(diff.match(/^ stat|(?<= b\/).*/gm)).toEqual([' stat', 'big.js', 'small.js', 'package-lock.json']);
  const shown = excerptOfDiff(diff, 20_000, 'Read the files.');
  expect(shown).toMatch(/in big\.js.*cut here.*in small\.js\n {2}Cut short or left out: the diff of 2 files/s);
  expect(shown.length).toBeLessThan(20_200);
});
