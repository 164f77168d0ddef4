import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { reviewText } from '../../../lib/views/landing-text.js';
import { checkText } from '../../../lib/views/review-text.js';
import { committedTask, underPolicy } from '../../support/policy.js';
import { store } from '../../support/sandbox.js';

test('without a policy, done finishes and warns of what it leaves', async () => {
  const { tree, worker } = await committedTask(await store(), 'login', { 'auth.js': '' });
  tree.write('notes.txt', '');
  expect((await handoff.done(worker)).task.state).toBe('done');
  expect(worker.warnings).toEqual([
    expect.stringContaining('leaves uncommitted changes (notes.txt) and commits that are not on main'),
  ]);
});

test('under a policy, done refuses until the work is on the target', async () => {
  const repo = await underPolicy('require = true');
  const { tree, worker } = await committedTask(repo, 'login', { 'auth.js': 'fixed' });
  const refusal = () => repo.rejects('must-submit', () => handoff.done(worker));
  expect((await refusal()).hint).toBe('run: git handoff submit login');

  // Neither deleting the policy here nor leaving the branch opens the gate.
  tree.git('rm', '-q', '.handoffconfig');
  expect((await refusal()).message).toContain('uncommitted changes (.handoffconfig)');
  tree.git('switch', '-q', '--discard-changes', '--detach', 'main');
  expect((await refusal()).message).toContain('commits that are not on main');

  tree.git('switch', '-q', 'login');
  repo.git('merge', '-q', '--squash', 'login');
  repo.commit();
  expect((await handoff.done(worker)).task.state).toBe('done');
});

test('under a policy, a task that changed nothing finishes', async () => {
  const claude = await (await underPolicy('require = false')).connect('claude');
  await handoff.add(claude, { title: 'Look into it', claim: true });
  expect((await handoff.done(claude)).task.state).toBe('done');
  expect(claude.warnings).toEqual([]);
});

test('a holder that drops its own requirement needs an approval, and the brief, review and check say so', async () => {
  const repo = await underPolicy('require = true');
  const { worker, commit } = await committedTask(repo, 'login', { 'auth.js': '' }, { require: ['false'] });
  const person = await repo.connect('person');
  const said = `"claude" removed its own requirement of 'false'.`;
  await handoff.edit(worker, { task: 'login', require: [] });
  await handoff.release(worker);
  expect((await handoff.claim(worker, { task: 'login' })).brief).toContain(`Concerns\n  ${said}`);

  await handoff.captureRequired(worker);
  expect((await handoff.submit(worker)).task.stage).toBe('review');
  expect(reviewText(await handoff.review(person, { task: 'login' }), new Date())).toContain(`Concerns\n  ${said}`);
  const unapproved = await handoff.check(person, { revision: commit });
  expect(unapproved.passed).toBe(false);
  expect(checkText(unapproved)).toContain(`warn  'login': ${said}\nFAIL  approvals: 0 of 1`);
  await handoff.approve(person, { task: 'login' });
  expect((await handoff.check(person, { revision: commit })).passed).toBe(true);
});

test("a requirement that someone else drops is no concern, and a holder's own keeps even an empty task from finishing", async () => {
  const repo = await underPolicy('require = true');
  const [claude, person] = [await repo.connect('claude'), await repo.connect('person')];
  for (const [id, editor] of Object.entries({ own: claude, other: person })) {
    await handoff.add(claude, { title: id, id, claim: true, require: ['false'] });
    await handoff.edit(editor, { task: id, require: [] });
  }
  await repo.rejects('must-submit', () => handoff.done(claude, { task: 'own' }));
  expect((await handoff.done(claude, { task: 'other' })).task.state).toBe('done');
});
