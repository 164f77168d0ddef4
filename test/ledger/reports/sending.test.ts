// No report stands in the way of ownership, whatever the host or the link makes of it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { intoParts, PART_BYTES } from '../../../lib/ledger/reports/parts.js';
import { httpRemote } from '../../support/http-remote.js';
import { attach, noise, readBack } from '../../support/privacy.js';
import { expectSame, LEDGER, sharedTask } from '../../support/sharing.js';

const LARGE = noise(100_000);

test('parts hold each report once, smallest first, and only a lone report is over the bound', () => {
  const reports = fc.array(fc.record({ bytes: fc.nat(2 * PART_BYTES) }));
  const property = fc.property(reports, (given) => {
    const parts = intoParts(given);
    expect(parts.flat()).toEqual(given.toSorted((one, other) => one.bytes - other.bytes));
    for (const part of parts.filter(({ length }) => length !== 1))
      expect(part.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(PART_BYTES);
  });
  fc.assert(property, { seed: 1 });
});

test('a report that the host refuses is named, holds up nothing else, and goes once it may', async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  remote.git('config', 'receive.maxInputSize', '40k');
  await handoff.claim(ca, { task: 'task' });
  const [large, small] = [await attach(ca, LARGE), await attach(ca, 'small')];
  await handoff.release(ca, { task: 'task' });
  expect(ca.warnings.splice(0)).toEqual([expect.stringMatching(`report ${large.slice(0, 12)} .*refused`)]);
  await handoff.claim(cb, { task: 'task' });
  expect(await readBack(b, small)).toBe('small');

  await handoff.claim(ca, { task: 'task', takeover: true, reason: 'Mine' });
  expect(ca.warnings, 'a claim does not upload it again').toEqual([]);
  expect((await a.ok('sync')).reportsLeft).toMatchObject([{ sha256: large, bytes: LARGE.length }]);
  expect(await readBack(a, large)).toBe(LARGE);
  remote.git('config', '--unset', 'receive.maxInputSize');
  expect((await handoff.sync(ca)).reportsLeft).toEqual([]);
  expectSame('refs/handoff/reports', a, remote);
  expect(() => a.read('.git/handoff/reports-postponed')).toThrow('ENOENT');
});

test('on a link too slow for a report, both its sender and its receiver change ownership', async () => {
  const { remote, a, b } = await sharedTask();
  const server = await httpRemote(remote, [a, b]);
  for (const clone of [a, b]) clone.git('config', 'handoff.timeout', '2');
  const [ca, cb] = [await a.connect('claude'), await b.connect('codex')];
  await handoff.claim(ca, { task: 'task' });
  const sha256 = await attach(ca, LARGE);
  server.slowDown(40_000);
  await handoff.release(ca, { task: 'task' });
  expect(ca.warnings.at(-1)).toMatch(`report ${sha256.slice(0, 12)}`);
  await expect(handoff.sync(ca)).rejects.toMatchObject({ data: { reportsLeft: [{ sha256 }] } });

  server.recover();
  await handoff.sync(ca);
  server.slowDown(40_000);
  await handoff.claim(cb, { task: 'task' });
  expect(cb.warnings.at(-1)).toContain('may be missing');
  expectSame(LEDGER, b, remote);
});

test('a resume fetches a report that reached the remote after its handoff', async () => {
  const { remote, ca, cb } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  await attach(ca, LARGE);
  remote.git('config', 'receive.maxInputSize', '40k');
  await handoff.yieldTask(ca, { task: 'task' });
  await handoff.sync(cb);
  remote.git('config', '--unset', 'receive.maxInputSize');
  await handoff.sync(ca);
  const resumed = await handoff.resume(cb, { task: 'task', acknowledge: ['drift'] });
  expect(resumed.handoff.checks.reports.status).toBe('intact');
});
