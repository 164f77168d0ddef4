// A kill that reaches git itself, at the worst moment: while it holds the locks of its refs.
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { attempt } from './attempt.js';
import { filesIn } from './disk.js';
import { Judge } from './judge.js';
import { pick } from './scenarios/index.js';
import { World } from './world.js';

const world = new World();
const locks = () => [...filesIn(world.repo.path, /objects$|\.git\/handoff$/)].filter((path) => path.endsWith('.lock'));

test.each(pick(['capture held --'], ['sync']))(
  '$title: each lock is named, and doctor removes it',
  async (scenario) => {
    const judge = await Judge.of(world, scenario);
    const refusals = [];
    for (const { step } of judge.steps.filter(({ label }) => /^git (update-ref|notes|fetch|push)/.test(label))) {
      const killed = await judge.run({ fault: { step, effect: 'kill', moment: 'during' } });
      if (!killed.signal) continue;
      expect(locks()).not.toEqual([]);
      for (const path of locks()) utimesSync(join(world.repo.path, path), 0, 0);
      const { error } = await attempt(world, scenario);
      if (error) refusals.push(error);

      await handoff.doctor(await world.connect(), { fix: true });
      expect(locks()).toEqual([]);
      await judge.check(killed);
    }
    expect(refusals).not.toEqual([]);
    for (const error of refusals)
      expect(error).toMatchObject({ code: 'ref-locked', hint: expect.stringContaining('doctor --fix') });
  },
);

test("a lock that the user's own git could hold is named, and left for them to remove", async () => {
  await world.arrange({});
  const lock = world.repo.write('.git/packed-refs.lock', '');
  utimesSync(lock, 0, 0);
  const error = await world.repo.fails(7, 'ref-locked', 'uninstall', '--purge');
  expect(error).toMatchObject({ data: { lock }, hint: expect.stringContaining('delete that file') });
  const { checks } = await handoff.doctor(await world.connect(), { fix: true });
  expect(checks).toContainEqual(expect.objectContaining({ status: 'warn', message: expect.stringContaining(lock) }));
  expect(locks()).toEqual(['.git/packed-refs.lock']);
});
