import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { fit, table } from '../../lib/views/table.js';

test('columns line up by the width that a terminal gives them', () => {
  const rows = ['山田', 'Zoe\u0308', '👩‍👩‍👧', 'a → b', 'Łukasz'].map((name) => [name, 'end']);
  const widths = table(rows)
    .split('\n')
    .map((line) => stringWidth(line));
  expect(new Set(widths)).toEqual(new Set([11]));
});

test('one long name does not push the titles off the screen', () => {
  const rows = [
    ['rate-limit-sign-in-attempts-per-account', 'P2', 'Limit sign-in attempts'],
    ['sso', 'P1', 'Add single sign-on'],
  ];
  expect(table(rows, '  ', 44).split('\n')).toEqual([
    '  rate-limit-sign-i…  P2  Limit sign-in att…',
    '  sso                 P1  Add single sign-on',
  ]);
  expect(table(rows)).toContain('rate-limit-sign-in-attempts-per-account  P2  Limit sign-in attempts');
});

test('a table fits any width that has room for its columns, and a cut splits no character', () => {
  const rows = [
    ['長い題名'.repeat(9), 'x', '❤️'.repeat(40)],
    ['short', '', 'text '.repeat(40)],
  ];
  for (let columns = 7; columns < 120; columns++)
    for (const line of table(rows, '', columns).split('\n')) expect(stringWidth(line)).toBeLessThanOrEqual(columns);
  expect(fit('👩‍👩‍👧👩‍👩‍👧👩‍👩‍👧', 5)).toBe('👩‍👩‍👧👩‍👩‍👧…');
});
