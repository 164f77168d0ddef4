import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { sharedStore } from '../../support/sandbox.js';
import { claimedTask, placeAt } from '../../support/worktrees.js';

test('move --existing takes a branch as it is, and the worktree that has it', async () => {
  const { repo, claude } = await claimedTask();
  const begun = repo.worktree('begun');
  const commit = begun.commit();
  repo.git('branch', 'parked', commit);
  const move = (branch, fields) => handoff.move(claude, { task: 'login', branch, existing: true, ...fields });
  expect((await repo.rejects('branch-exists', () => move('parked', { existing: false }))).hint).toContain('--existing');
  await repo.rejects('no-such-branch', () => move('absent'));
  await repo.rejects('usage', () => move('parked', { base: 'main' }));

  const parked = placeAt(repo, (await move('parked')).worktree.path);
  expect(parked.git('rev-parse', 'HEAD')).toBe(commit);
  const there = await parked.connect('claude');
  await handoff.resume(there);
  begun.write('draft', 'unsaved');
  expect((await handoff.move(there, { branch: 'begun', existing: true })).worktree.path).toBe(begun.path);
  expect((await handoff.resume(await begun.connect('claude'))).task.branch).toBe('begun');
  expect(begun.read('draft')).toBe('unsaved');
});

test('move --existing takes a branch that only the remote has', async () => {
  const { a, b } = await sharedStore();
  const commit = b.commit();
  b.git('push', '-q', 'origin', 'HEAD:refs/heads/begun');
  a.git('fetch', '-q');
  const claude = await a.connect('claude');
  await handoff.add(claude, { title: 'Fix it', claim: true });
  const { path } = (await handoff.move(claude, { branch: 'begun', existing: true })).worktree;
  expect(placeAt(a, path).git('rev-parse', 'HEAD')).toBe(commit);
});

test("a child's result names its branch and commit, and only its own files", async () => {
  const { repo, claude } = await claimedTask();
  repo.git('switch', '-qc', 'login');
  repo.write('committed-by-parent', '');
  repo.commit();
  repo.write('edited-by-parent', '');
  await handoff.delegate(claude, { title: 'Test it', id: 'tests', to: 'codex' });
  const moved = await handoff.move(await repo.connect('codex'), { task: 'tests', branch: 'tests', carry: true });
  const tree = placeAt(repo, moved.worktree.path);
  const codex = await tree.connect('codex');
  await handoff.resume(codex, { task: 'tests' });
  tree.write('own.test.js', '');
  const commit = tree.commit();
  await handoff.capture(codex, { command: ['true'] });
  await handoff.done(codex);

  const { stdout } = await repo.run('wait', 'login', '--as', 'claude');
  expect(stdout).toMatch(new RegExp(`tests.*${commit.slice(0, 12)}.*own\\.test\\.js`, 's'));
  expect(stdout).not.toContain('by-parent');
});
