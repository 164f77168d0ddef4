// SIGKILL of the process group from outside, at moments spread over a command's run, and so also inside git.
import { statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ignoring } from '../../../lib/files.js';
import { storeLocks } from '../../../lib/git/locks.js';
import * as handoff from '../../../lib/index.js';
import { Judge } from './judge.js';
import { pick } from './scenarios/index.js';
import { World } from './world.js';

const KILLS = 20;
const world = new World();

/** Start-up writes nothing, so time is counted from the first step. */
async function firstStep(child) {
  while (child.exitCode === null && statSync(world.trace).size === 0) await sleep(1);
  return performance.now();
}

test.each(pick(['capture held --'], ['claim']))('$title survives a kill at any moment', async (scenario) => {
  const judge = await Judge.of(world, scenario);
  let start;
  await judge.run({ started: async (child) => (start = await firstStep(child)) });
  const duration = performance.now() - start;
  let killed = 0;
  for (let index = 0; index < KILLS; index++) {
    const started = async (child) => {
      await firstStep(child);
      await sleep((duration * (index + Math.random())) / KILLS);
      if (child.exitCode === null) ignoring(['ESRCH'], () => process.kill(-child.pid, 'SIGKILL'));
    };
    const result = await judge.run({ started });
    if (result.signal) killed++;
    await unlock();
    await judge.check(result);
  }
  expect(killed).toBeGreaterThan(0);
});

/** The remote is a folder, so its git dies with ours, as a server's would not. */
async function unlock() {
  for (const place of [world.repo, world.remote].filter(Boolean)) {
    const locks = storeLocks(place === world.repo ? `${place.path}/.git` : place.path);
    for (const path of locks) utimesSync(path, 0, 0);
    if (locks.length > 0) await handoff.doctor(await place.connect(), { fix: true });
  }
}
