// Kills each command that moves the target at each of its steps, and runs it again.
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { attempt } from './attempt.js';
import { LANDINGS } from './scenarios/landings.js';
import { isLasting } from './sweep.js';
import { World } from './world.js';

const world = new World();

async function expectAgreement({ isOver }) {
  const home = world.remote ?? world.repo;
  const context = await world.connect();
  if (world.remote) await handoff.sync(context);
  const subjects = home.git('log', '--format=%s', `${world.values.start}..main`).split('\n').filter(Boolean);
  const { tasks } = await handoff.list(context, { states: ['done'] });
  const done = tasks.map(({ title }) => title).sort();
  // A checked-out target moves before its record is written, so until the next landing it may be ahead, but never behind.
  if (isOver || world.remote) expect(done).toEqual(subjects.sort());
  else expect(subjects).toEqual(expect.arrayContaining(done));
  if (!isOver) return;
  expect(subjects).toEqual(['Do one', 'Do two']);
  expect(await handoff.check(context, { revision: home.git('rev-parse', 'main') })).toMatchObject({ passed: true });
  expect(await handoff.verify(context)).toMatchObject({ valid: true });
  expect(world.repo.git('status', '--short')).toBe('');
}

for (const scenario of LANDINGS) {
  const title = `${scenario.run}${scenario.shared ? ', with a remote,' : ''} lands each task once, wherever it is killed`;
  test(title, { timeout: 1_800_000 }, async () => {
    await world.arrange(scenario);
    world.reset();
    const { steps, output, acknowledged } = await attempt(world, scenario);
    expect(acknowledged, output).toBe(true);
    const stride = process.env.CRASH_SWEEP === 'all' ? 1 : scenario.stride;
    const struck = steps.filter(isLasting).filter((_, index) => index % stride === 0);
    const broken = [];
    for (const { step, label } of struck) {
      world.reset();
      await attempt(world, scenario, { fault: { step, effect: 'kill', moment: 'before' } });
      await expectAgreement({ isOver: false })
        .then(() => attempt(world, scenario))
        .then((again) => expect(again.error?.code ?? 'none', again.output).toMatch(/^(none|nothing-to-land)$/))
        .then(() => expectAgreement({ isOver: true }))
        .catch((error) => broken.push(Object.assign(error, { message: `before ${label}: ${error.message}` })));
    }
    console.log(`${scenario.run}: ${steps.length} steps, ${struck.length} kills`);
    if (broken.length > 0) throw new AggregateError(broken);
  });
}
