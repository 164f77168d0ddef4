// Endings that random histories reach too seldom to be sure of.
import { expect, test } from 'vitest';
import { shortfall } from '../../lib/model/rules/evidence.js';

const CONTENT = '1'.repeat(40);
const unchanged = { before: { content: CONTENT }, after: { content: CONTENT } };
const RUN = { kind: 'command', exitStatus: 0, signal: null, interruption: null, ...unchanged };
const SCAN = { kind: 'scan', coverage: 'complete', conclusion: 'clear', ...unchanged };

test.each([
  ['a run that a signal ended', RUN, { signal: 'SIGINT' }, 'failed'],
  ['a run that was interrupted', RUN, { interruption: 'timeout' }, 'failed'],
  ['a partial scan', SCAN, { coverage: 'partial' }, 'failed'],
  ['a scan with another conclusion', SCAN, { conclusion: 'overlap' }, 'wrong-conclusion'],
])('%s vouches for nothing', (_name, good, flaw, why) => {
  expect(shortfall(good, CONTENT, 'clear')).toBeUndefined();
  expect(shortfall({ ...good, ...flaw }, CONTENT, 'clear')).toBe(why);
});
