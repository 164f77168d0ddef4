import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { readSnapshot } from '../../../lib/ledger/snapshot.js';
import { checkClock } from '../../../lib/upkeep/doctor-checks.js';
import { later } from '../../support/scenes.js';
import { sharedTask } from '../../support/sharing.js';

test('when a fast clock takes a live claim, both sides are told', async () => {
  const { ca, cb } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  await handoff.claimReady(later(cb, 24));
  expect(cb.warnings).toEqual([expect.stringMatching(/displaced the claim of 'claude', which expired 20h ago by/)]);
  const told = [
    expect.stringContaining("the claim by 'codex' is dated 24h in the future"),
    expect.stringContaining("'codex' displaced the claim of 'claude' on 'task'"),
  ];
  for (const command of [handoff.sync, handoff.status]) {
    await command(ca);
    expect(ca.warnings.splice(0)).toEqual(told);
  }
  expect(checkClock(ca, await readSnapshot(ca)).map(({ message }) => message)).toEqual(told);
});

test('a slow clock is told, and its claim gets its full length from a machine that can tell', async () => {
  const { a, ca, cb } = await sharedTask();
  await handoff.claim(later(cb, -24), { task: 'task' });
  expect(cb.warnings).toEqual([expect.stringContaining('24h in the future')]);
  await handoff.sync(ca);
  await a.rejects('clock-skew', () => handoff.claim(later(ca, 3), { task: 'task' }));
  expect((await handoff.ready(later(ca, 3))).tasks).toEqual([]);
  const { data } = await a.rejects('nothing-ready', () => handoff.claimReady(ca));
  expect(data.passedOver).toEqual([{ task: 'task', code: 'clock-skew' }]);
  expect((await handoff.claim(later(ca, 5), { task: 'task' })).task.claim.generation).toBe(2);
});
