import { expect, test } from 'vitest';
import { verdictIn } from '../../lib/views/verdict-words.js';

test.each([
  ['Fine.\n**Verdict: Approved.**', { approves: true, reasons: 'Fine.' }],
  ['Verdict: approve\nor perhaps not', undefined],
  ['Verdict: reject\n1. The token leaks.', { approves: false, reasons: '1. The token leaks.' }],
  ['Verdict: reject\nVerdict: approve\nI cannot tell.', undefined],
  ['It was:\n```\nVerdict: reject\n```\nThat is mended.', undefined],
  ['Looks good', undefined],
])('the verdict of %j', (reply, verdict) => expect(verdictIn(reply)).toEqual(verdict));
