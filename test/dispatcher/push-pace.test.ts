import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PushPace } from '../../lib/dispatcher/remote/push-pace.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] }));
afterEach(() => vi.useRealTimers());

test('steps that come at any time are all served, and no minute has more than six of their pushes', async () => {
  const step = fc.record({ name: fc.constantFrom('renew', 'land', 'submit'), afterMs: fc.nat(30_000) });
  for (const steps of fc.sample(fc.array(step, { minLength: 10, maxLength: 40 }), { seed: 1, numRuns: 20 })) {
    const pace = new PushPace(6, new AbortController().signal);
    const times = [];
    const push = () => {
      pace.count();
      times.push(Date.now());
    };
    for (const { name, afterMs } of steps) {
      await vi.advanceTimersByTimeAsync(afterMs);
      pace.turn(name).then(push).then(push);
    }
    await vi.advanceTimersByTimeAsync(3_600_000);
    expect(times).toHaveLength(2 * steps.length);
    expect(times.filter((time, index) => time - times[index - 6] < 60_000)).toEqual([]);
  }
});

test('a renewal goes first, claims go together, and a run that stops waits for nothing', async () => {
  const stop = new AbortController();
  const pace = new PushPace(6, stop.signal);
  const served = [];
  for (let push = 0; push < 6; push++) pace.count();
  for (const step of ['share', 'claim', 'claim', 'claim', 'renew']) pace.turn(step).then(() => served.push(step));
  await vi.advanceTimersByTimeAsync(59_000);
  expect([served, pace.tryTurn('share')]).toEqual([[], false]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual(['renew', 'claim', 'claim', 'claim']);
  stop.abort();
  await vi.advanceTimersByTimeAsync(0);
  expect(served.at(-1)).toBe('share');
});
