import { expect, test } from 'vitest';
import { take } from '../../lib/dispatcher/claims.js';
import { repeatsIn } from '../../lib/dispatcher/goals/check-plan.js';
import * as handoff from '../../lib/index.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { store } from '../support/sandbox.js';

test('a person can change what a goal is checked against, and a worker cannot', async () => {
  const repo = await store();
  const [person, bot] = await Promise.all([repo.connect('person'), repo.connect('bot')]);
  const content = '# Cart\n\n- [ ] Total\n\n## Verification\n\n- It adds up\n';
  const bring = () => handoff.importTasks(person, { from: 'markdown', path: 'plan.md', content });
  await bring();
  const acceptance = ['It adds up', 'It rounds'];
  await handoff.edit(person, { task: 'cart', acceptance });
  await bring();
  expect((await handoff.show(person, { task: 'total' })).task.goal.acceptance).toEqual(acceptance);
  await repo.rejects('not-a-goal', () => handoff.edit(person, { task: 'total', acceptance }));

  const { board } = await readSnapshot(person);
  const total = board.requireTask(board.uidNamed('total'));
  await take(bot, total, { branch: null, ttlMs: 60_000, operation: 'take', terms: {} });
  await repo.rejects('person-only', () => handoff.edit(bot, { task: 'cart', acceptance: [] }));
  await repo.rejects('person-only', () => handoff.note(bot, { task: 'cart', text: 'Rounding is no longer wanted' }));

  await handoff.abandon(person, { task: 'cart', reason: 'Not this year' });
  await repo.rejects('task-ended', () => handoff.edit(person, { task: 'cart', acceptance: [] }));
});

test.each([
  ['Add the total', /'sum' has the same title as 'total'/],
  ['add  the Total.', /'sum' has the same title as 'total'/],
  ['Add the total of a basket', /^none$/],
])('a planned task with the title %j is compared with the open ones', (title, said) => {
  const open = [{ name: 'total', title: 'Add the total' }];
  expect(repeatsIn({ tasks: [{ id: 'sum', title }] }, open) ?? 'none').toMatch(said);
});
