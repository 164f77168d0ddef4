import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { committedTask, submittedTask, underPolicy } from '../support/policy.js';
import { claimedTask } from '../support/scenes.js';

test('submit, review and land give the documented exit statuses and replies', async () => {
  const repo = await underPolicy('require = true', 'approvals = 1');
  const { tree, worker } = await committedTask(repo, 'login', { 'auth.js': 'fixed\n' });
  await tree.fails(3, 'evidence-missing', 'submit', '--as', 'claude');
  await handoff.captureRequired(worker);
  expect((await tree.ok('submit', '--as', 'claude')).task).toMatchObject({ stage: 'review', landed: null });
  await submittedTask(repo, 'rival', { 'auth.js': 'otherwise\n' });

  expect((await repo.ok('review')).tasks.map(({ id }) => id)).toEqual(['login', 'rival']);
  expect(await repo.ok('review', 'login')).toMatchObject({
    task: { id: 'login' },
    diff: expect.stringContaining('\n+fixed\n'),
  });
  await repo.fails(2, 'usage', 'review', 'login', '--approve', '--reject', 'No');
  await repo.fails(3, 'own-work', 'review', 'login', '--approve', '--as', 'claude');
  await repo.fails(3, 'nothing-to-land', 'land');
  expect((await repo.ok('review', 'login', '--approve')).task.stage).toBe('queued');
  await handoff.approve(await repo.connect(), { task: 'rival' });

  const landed = await repo.ok('land', 'login');
  const commit = repo.git('rev-parse', 'main');
  expect(landed).toMatchObject({ landed: [{ task: 'login', commit }], returned: [], rounds: 1 });
  expect(await repo.json('land')).toMatchObject({
    status: 1,
    data: { landed: [], returned: [{ task: 'rival', why: 'conflict' }] },
  });
  expect((await repo.ok('reopen', 'login', '--revert')).revert).toMatchObject({ id: 'revert-login', stage: 'review' });
  expect((await repo.ok('review', 'revert-login', '--reject', 'Keep it', '--as', 'ada')).task.stage).toBe('returned');
});

test('answer frees a task, and exits 3 where nothing was asked', async () => {
  const { repo, claude } = await claimedTask();
  await repo.fails(3, 'no-question', 'answer', 'login', 'Yes');
  await handoff.block(claude, { reason: 'Guests too?', human: true });
  await repo.fails(2, 'usage', 'answer', 'login');
  expect((await repo.ok('answer', 'login', 'Yes')).task.state).toBe('open');
});
