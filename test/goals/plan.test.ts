import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { finding, goalProject, PLAN, replying, SMALL_PLAN } from '../support/goals.js';

test('a plan goes back once with its error, waits for a person, and can be revised', async () => {
  const revised = { ...PLAN, acceptance: [], tasks: [{ id: 'cart-basket', title: 'Add a basket', after: ['basket'] }] };
  const p = await goalProject({
    'planner.1': replying({ ...PLAN, tasks: [] }),
    'planner.2': replying(PLAN),
    'planner.3': replying(revised),
  });
  await handoff.add(p.person, { title: 'Weave a basket', id: 'basket' });
  const first = await p.plan();
  expect(first).toMatchObject({ goal: 'cart', tasks: ['cart-basket', 'total'], task: { stage: 'proposed' } });
  expect((await p.task('total')).after).toMatchObject([{ id: 'cart-basket' }]);
  expect(await p.ready()).toEqual(['basket']);

  const second = await p.plan({ goal: 'cart', id: undefined, revise: 'Leave the total out', yes: true });
  const prompts = p.bot.prompts('planner');
  expect(prompts[0]).toMatch(/> Let people buy things.*> basket: Weave a basket.*> sh check\.sh/s);
  expect(prompts[1]).toContain("'tasks' must NOT have fewer than 1");
  expect(prompts[2]).toMatch(/Let people buy things.*"cart-basket".*> Leave the total out/s);
  expect(second).toMatchObject({
    tasks: ['cart-basket'],
    task: { state: 'open', goal: { acceptance: [], after: ['basket'] } },
  });
  expect(await p.task('total')).toMatchObject({ state: 'abandoned', parent: null });

  for (const task of ['basket', 'cart-basket']) {
    expect(await p.ready()).toEqual([task]);
    await handoff.claim(p.person, { task });
    await handoff.capture(p.person, { task, command: ['sh', 'check.sh'] });
    await handoff.done(p.person, { task });
  }
  expect((await p.task('cart')).state).toBe('done');
});

test('a goal is done only once a check has found no gap', async () => {
  const p = await goalProject({
    planner: replying(SMALL_PLAN),
    'validator.1': `${finding()}echo But I did not try it.`,
    'validator.2': replying({ gaps: [{ title: 'Empty total', body: 'Total nothing', saw: 'NaN' }] }),
    'validator.3': `test -e basket.txt && test -e empty-total.txt && ${finding()}`,
  });
  await p.plan({ yes: true });
  const agent = await p.repo.connect('claude', { isAgent: true });
  await p.repo.rejects('person-only', () => handoff.claim(agent, { task: 'cart' }));
  expect(await p.run({}, agent)).toMatchObject({ landed: ['basket', 'empty-total'], needsHuman: [], waiting: [] });
  const { goal, state } = await p.task('cart');
  expect([state, ...goal.checks.map(({ verdict }) => verdict)]).toEqual(['done', 'unclear', 'gaps', 'met']);
  expect(goal.checks[2].commit).toBe(p.tip());
  expect(p.bot.prompts('worker')[1]).toMatch(/Total nothing.*saw: NaN.*No breaking change.*An empty cart totals 0/s);
  expect(p.bot.prompts('worker')).toHaveLength(2);
  expect(p.bot.prompts('worker')[0]).not.toContain('Reopened');
});

test('a plan cannot build on the tasks of an abandoned goal', async () => {
  const building = { ...SMALL_PLAN, tasks: [{ id: 'pay', title: 'Pay', after: ['basket'] }] };
  const p = await goalProject({ 'planner.1': replying(SMALL_PLAN), planner: replying(building) });
  await p.plan({ yes: true });
  await handoff.abandon(p.person, { task: 'cart', reason: 'Not wanted' });
  await p.repo.rejects('bad-plan', () => p.plan({ id: 'again' }));
  expect(p.bot.prompts('planner')[1]).not.toContain('> basket');
});
