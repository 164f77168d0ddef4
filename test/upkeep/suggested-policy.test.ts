import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { suggestPolicy } from '../../lib/project/suggest-policy.js';
import { sandbox } from '../support/sandbox.js';

const scripts = (test) => JSON.stringify({ scripts: { test } }, null, 2);

test.each([
  [{ 'package.json': scripts('tape'), 'package-lock.json': '' }, 'require = npm test\n\tsetup = npm ci'],
  [{ 'package.json': `\ufeff${scripts('tape')}`, 'pnpm-lock.yaml': '' }, 'require = pnpm test'],
  [{ 'package.json': scripts('echo "Error: no test specified" && exit 1') }, null],
  [{ 'Cargo.toml': '' }, 'require = cargo test'],
  [{ Makefile: 'all:\r\ncheck: all\r\n' }, 'require = make check'],
  [{ Makefile: 'all:\n' }, null],
  [{ 'go.mod': '', '.handoffconfig': '' }, null],
])('the suggestion for %j', (files, expected) => {
  const folder = sandbox().folder('project');
  for (const [path, content] of Object.entries(files)) folder.write(path, content);
  expect(suggestPolicy({ root: folder.path })).toEqual(expected && expect.stringContaining(expected));
});

test('init writes no policy, and the one that it suggests works as it stands', async () => {
  const repo = sandbox().repo();
  repo.write('go.mod', '');
  const claude = await repo.connect('claude');
  const { suggestedPolicy } = await handoff.init(claude);
  expect(repo.git('status', '--porcelain')).toBe('?? go.mod');
  repo.write('.handoffconfig', suggestedPolicy);
  repo.commit();
  await handoff.add(claude, { title: 'Fix it', id: 'login' });
  expect((await handoff.claim(claude, { task: 'login' })).brief).toContain('-- go test ./...');
});
