import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { commitFiles, project, REQUIRE } from '../../support/landing.js';
import { committedTask } from '../../support/policy.js';
import { store } from '../../support/sandbox.js';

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
