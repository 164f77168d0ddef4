import { expect, test } from 'vitest';
import { failingPart } from '../../lib/forges/failing-part.js';
import { inertMessage, inertText, inertTitle } from '../../lib/forges/inert-text.js';

const shown = (text) => text.replaceAll('\u2060', '|');

test.each([
  ['ask @all and @acme/team', 'ask @|all and @|acme/team'],
  ['Fixes #1, o/r#2, !3, &4, GH-5, GH\\-6', 'Fixes #|1, o/r#|2, !|3, &|4, GH-|5, GH-|6'],
  ['closes https://example.com/o/r/issues/7', 'closes https://example.com/o/r/issues/|7'],
  ['Resolves SHOP-12', 'Resolv|es SHOP-12'],
  ['&commat;all &#35;1 @\0all', '&|commat;all &|#|35;1 @|all'],
  ['done\r/merge\n  /approve', 'done\n|/merge\n  |/approve'],
  ['<img src=x> <!-- a --> ![a](b)', '<|img src=x> <|!-- a --> !|[a](b)'],
  ['```sh\nopen', '```sh\nopen\n```'],
  ['# Plan\n- `a < b` && **c/d**', '# Plan\n- `a < b` && **c/d**'],
])('%j is made inert', (text, expected) => {
  expect(shown(inertText(text))).toBe(expected);
  expect(inertText(inertText(text))).toBe(inertText(text));
});

test.each([
  ['fix: #1 for @ada\n\nCloses o/r#2, resolved GH-3', 'fix: |#1 for @|ada\n\nCloses |o/r#2, resolved |GH-3'],
  ['Implements issue #4, fixes https://h/o/r/issues/5', 'Implements issue |#4, fixes |https://h/o/r/issues/5'],
  ['Tidy [skip ci]\n\nskip-checks: true', 'Tidy [|skip ci]\n\nskip|-checks: true'],
  ['fix(a): keep <b> and /c, see #6\n\nCo-authored-by: D <1+d[bot]@example.com>'],
  ['fix(@acme/ui)!: ask @acme/ui\n\nfix(@acme/ui): too', 'fix(@acme/ui)!: ask @|acme/ui\n\nfix(@|acme/ui): too'],
  ['fix(@ada): this', 'fix(@|ada): this'],
  ['Fix utf-8 and sha-256 in a@example.com'],
])('the commit message %j is made inert', (text, expected = text) => {
  expect(shown(inertMessage(text))).toBe(expected);
  expect(inertMessage(inertMessage(text))).toBe(inertMessage(text));
});

test('a title makes no draft and skips no CI', () => {
  expect(shown(inertTitle('Draft: fix\n#1 [skip ci]'))).toBe('D|raft: fix #|1 [|skip ci]');
  expect(shown(inertTitle('fix(@acme/ui): for @ada'))).toBe('fix(@acme/ui): for @|ada');
});

test.each([
  [
    'GitHub',
    [
      '##[group]Run npm ci',
      'added 9',
      '##[group]Run npm test',
      '##[endgroup]',
      '\x1b[31mno\x1b[0m',
      '##[error]Process completed with exit code 1.',
      'Post job cleanup.',
    ]
      .map((line) => `2026-01-01T00:00:00.0000000Z ${line}\r\n`)
      .join(''),
    'Run npm test\nno\n##[error]Process completed with exit code 1.',
  ],
  [
    'GitLab',
    'Fetching\nsection_end:1:get_sources\r\x1b[0Ksection_start:1:step_script\r\x1b[0K$ make\n10%\r100%\nno\nsection_start:2:cleanup_file_variables\r\x1b[0KCleaning\nERROR: Job failed: exit code 2\n',
    '$ make\n100%\nno\nERROR: Job failed: exit code 2',
  ],
])("the failed step is cut from %s's log", (_, log, expected) => expect(failingPart(log)).toBe(expected));

test('a long log keeps its first failure and its end, within the limit', () => {
  const noise = Array.from({ length: 5000 }, (_, index) => `ok ${index} é`);
  const part = failingPart([...noise, 'TypeError: no cart', ...noise, '1 of 10001 went wrong'].join('\n'), 2000);
  expect(part).toMatch(/TypeError: no cart\n.*lines left out\].*went wrong$/s);
  expect(Buffer.byteLength(part)).toBeLessThanOrEqual(2000);
});
