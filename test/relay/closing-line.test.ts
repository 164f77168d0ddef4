import { expect, test } from 'vitest';
import { doubtIn, readAnswer } from '../../lib/relay/closing-line.js';

test.each([
  'Disposition: decline',
  '**Disposition**: decline',
  '**Disposition:** Decline.',
  '_Disposition: decline_',
  'Disposition: `decline`',
  '"Disposition: decline"',
  '## Disposition: decline',
  '- DISPOSITION:decline\r\n',
])('%j closes a reply', (line) => {
  expect(readAnswer(`No.\n\n${line}`)).toEqual({ text: 'No.', disposition: 'decline' });
});

test.each([
  ['Disposition: blocked', true],
  ['Disposition: question - which system?', true],
  ['I will not. Disposition: decline', true],
  ['Disposition: failure\n\nSorry about that!', true],
  ['```\nDisposition: decline\n```', true],
  ['**Disposition:**\ndecline', true],
  ['Disposition: complete\nAnything else?', false],
  ['You wrote:\n> Disposition: decline', false],
  ['Set Content-Disposition: attachment', false],
])('%j has no closing line, and leaves doubt: %s', (text, doubt) => {
  expect(readAnswer(text)).toEqual({ text });
  expect(doubtIn(text) !== undefined).toBe(doubt);
});
