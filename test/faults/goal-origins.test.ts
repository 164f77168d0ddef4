// Goals that meet tasks from elsewhere: open ones, an imported plan, and a store that was founded anew.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { finding, goalProject, PLAN, replying } from '../support/goals.js';

test('a plan that repeats an open task goes back, and a question is no plan even in a new store', async () => {
  const p = await goalProject({
    'planner.1': replying(PLAN),
    'planner.2': replying({ ...PLAN, tasks: [{ id: 'total', title: 'Add the total', after: ['old'] }] }),
    'planner.3': 'echo "Question: In which currency?"',
  });
  await handoff.add(p.person, { title: 'Add the basket', id: 'old' });
  expect((await p.plan()).tasks).toEqual(['total']);
  expect(p.bot.prompts('planner')[1]).toContain("'basket' has the same title as 'old'");

  await p.plan({ id: 'prices' });
  expect(p.bot.prompts('planner')[2]).toContain('total: Add the total (not accepted yet)');
  await p.repo.ok('init', '--refound');
  await p.repo.fails(3, 'not-proposed', 'review', 'prices', '--approve');
  const { task } = await p.repo.ok('review', 'cart', '--approve');
  expect(task.goal).toMatchObject({ standing: 'working', acceptance: PLAN.acceptance });
});

test('a gap must pass what the import required of every task', async () => {
  const p = await goalProject({ 'validator.1': finding('Round'), validator: finding() });
  const content = '# Cart\n\n- [ ] Total\n\n## Verification\n\n- It rounds\n';
  await handoff.importTasks(p.person, { from: 'markdown', path: 'plan.md', content, require: ['test -e total.txt'] });
  expect((await p.run()).landed).toEqual(['total', 'round']);
  const [total, round] = await Promise.all(['total', 'round'].map(p.task));
  expect(round.requires.commands).toHaveLength(1);
  expect(round.requires).toEqual(total.requires);
});
