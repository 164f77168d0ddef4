import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { commitFiles, project, REQUIRE } from '../../support/landing.js';
import { committedTask } from '../../support/policy.js';
import { sharedStore, store } from '../../support/sandbox.js';
import { claimedTask, placeAt } from './support.js';

test('scan --branches finds conflicts between tasks and with the target, and stores nothing', async () => {
  const repo = await store();
  const text = (first, last) => `${first}\n${'same\n'.repeat(9)}${last}\n`;
  repo.write('prices', text('a', 'z'));
  repo.commit();
  await committedTask(repo, 'sale', { prices: text('sale', 'z') });
  await committedTask(repo, 'end', { prices: text('a', 'end') });
  expect(await repo.ok('scan', '--branches')).toMatchObject({ conflicts: [] });

  await committedTask(repo, 'tax', { prices: text('tax', 'z') });
  await committedTask(repo, 'readme', { 'README.md': 'Mine\n' });
  repo.write('README.md', 'Theirs\n');
  repo.commit();
  const objects = repo.git('count-objects');
  const { status, data } = await repo.json('scan', '--branches');
  expect(status).toBe(1);
  expect(data.conflicts).toEqual([
    { tasks: ['sale', 'tax'], paths: ['prices'], target: null },
    { tasks: ['readme'], paths: ['README.md'], target: 'main' },
  ]);
  expect(repo.git('count-objects')).toBe(objects);
});

test('scan --branches sees a branch that was made after the claim, and no conflict in building on a queued change', async () => {
  const p = await project([REQUIRE], { files: { text: 'old' } });
  await p.submitted('under', { text: 'one' });
  await p.submitted('over', { text: 'two' }, { from: 'under' });
  expect((await handoff.scanBranches(p.person)).conflicts).toEqual([]);

  await handoff.add(p.person, { id: 'late', title: 'Late', claim: true });
  p.repo.git('switch', '-q', '-c', 'late');
  commitFiles(p.repo, { text: 'three' });
  await handoff.captureRequired(p.person, { task: 'late' });
  const { conflicts } = await handoff.scanBranches(p.person);
  expect(conflicts.map(({ tasks }) => tasks.join())).toEqual(['late,under', 'late,over']);
});

test('scan --branches names the version of git that it needs', async () => {
  const repo = await store();
  await committedTask(repo, 'sale', { prices: '' });
  const old = repo.box.folder('old');
  const rest = `PATH='${repo.env.PATH}' exec git "$@"`;
  old.write('git', `#!/bin/sh\ncase " $* " in *' --write-tree '*) exit 129 ;; esac\n${rest}\n`, 0o755);
  const context = await repo.withEnv({ PATH: `${old.path}:${repo.env.PATH}` }).connect();
  expect((await repo.rejects('git-too-old', () => handoff.scanBranches(context))).message).toContain('git 2.38');
});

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
