import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyWork } from '../../../lib/git/work-apply.js';
import { readWorkSnapshot } from '../../../lib/git/work-snapshot.js';
import * as handoff from '../../../lib/index.js';
import { DAY } from '../../../lib/limits.js';
import { everyObject, holding, TOKEN } from '../../support/privacy.js';
import { sharedStore, store } from '../../support/sandbox.js';

/** Every file's bytes and mode, the index, and HEAD. */
function stateOf(repo) {
  const names = readdirSync(repo.path, { recursive: true }).filter((name) => !/^\.git($|\/)|\.log$/.test(name));
  const files = names.sort().map((name) => {
    const path = join(repo.path, name);
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return [name, 'link', readlinkSync(path)];
    return stats.isFile() ? [name, stats.mode & 0o100, readFileSync(path, 'base64')] : [name];
  });
  return { files, index: repo.git('ls-files', '--stage'), head: repo.git('rev-parse', 'HEAD') };
}

const carry = (context, options = {}) => handoff.yieldTask(context, { task: 'task', carry: true, ...options });
const apply = async (repo) => handoff.resume(await repo.connect('next'), { task: 'task', apply: true });

test('a dirty worktree goes from one clone to another byte for byte', async () => {
  const { a, b, remote } = await sharedStore();
  await holding(a);
  a.git('switch', '-q', '-c', 'feature');
  for (const name of ['gone', 'unstaged-gone', 'mode.sh', 'both', 'becomes-folder', 'becomes-file/inner'])
    a.write(name, `${name}\n`);
  a.write('.gitignore', '*.log\n');
  a.write('.gitattributes', '*.txt text\n');
  a.commit('Not pushed yet');
  a.git('rm', '-q', 'gone');
  a.write('both', 'staged\n');
  a.git('add', 'both');
  a.write('both', 'and changed again\n');
  for (const name of ['unstaged-gone', 'becomes-folder', 'becomes-file'])
    rmSync(join(a.path, name), { recursive: true });
  a.write('becomes-folder/inner', 'inner\n');
  a.write('becomes-file', 'file\n');
  chmodSync(join(a.path, 'mode.sh'), 0o755);
  symlinkSync('../nowhere', join(a.path, 'link'));
  a.write('new/"odd"\nnäme', Buffer.from([0, 255, 13, 10]));
  a.write('empty', '');
  a.write('windows.txt', 'one\r\ntwo\r\n');
  a.write('debug.log', 'ignored output');
  const sent = stateOf(a);

  const { carried, handoff: left } = await a.ok('yield', 'task', '--as', 'tester', '--carry');
  expect(carried).toMatchObject({ remote: 'origin', commits: [{ subject: 'Not pushed yet' }] });
  expect(carried.paths).toEqual(expect.arrayContaining(['both', 'gone', 'link', 'windows.txt']));
  expect(stateOf(a)).toEqual(sent);
  expect(everyObject(remote)).not.toContain('ignored output');

  await handoff.sync(await b.connect());
  expect((await b.fails(3, 'handoff-drifted', 'resume', 'task')).hint).toContain('git handoff resume task --apply');
  const resumed = await b.ok('resume', 'task', '--apply');
  expect(resumed.handoff).toMatchObject({ id: left.id, needs: [] });
  expect(stateOf(b)).toEqual(sent);
  expect(b.git('status', '--porcelain', '--branch')).toBe(a.git('status', '--porcelain', '--branch'));
});

test('applying never overwrites changed, staged, untracked or ignored files', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  const context = await holding(repo);
  repo.write('out/result', 'theirs');
  await carry(context);
  const refuses = async (code, name) => {
    const before = stateOf(other);
    const error = await other.rejects(code, () => apply(other));
    if (name) expect(error.data.paths).toEqual([name]);
    expect(stateOf(other)).toEqual(before);
  };
  other.write('README.md', 'mine');
  await refuses('dirty-target', 'README.md');
  other.git('add', 'README.md');
  other.write('README.md', 'A project\n');
  await refuses('dirty-target', 'README.md');
  other.git('reset', '-q');
  other.write('out', 'mine');
  await refuses('dirty-target', 'out');
  repo.write('.git/info/exclude', 'out\n');
  await refuses('dirty-target', 'out');
  rmSync(join(other.path, 'out'));
  await refuses('content-differs');
  repo.write('.git/info/exclude', '');
  await apply(other);
  expect(other.read('out/result')).toBe('theirs');
});

test('a branch with commits of its own keeps them, and a lost claim takes the files back', async () => {
  const { a, b, remote } = await sharedStore();
  const context = await holding(a);
  a.write('theirs', 'committed');
  const head = a.commit();
  a.write('draft', 'uncommitted');
  await carry(context);
  b.write('mine', 'committed');
  const own = b.commit();
  const before = stateOf(b);
  remote.write('hooks/pre-receive', '#!/bin/sh\nexit 1\n', 0o755);
  await expect(apply(b)).rejects.toMatchObject({ code: 'remote-declined' });
  expect([stateOf(b), b.git('branch', '--show-current')]).toEqual([before, 'main']);
  remote.write('hooks/pre-receive', '#!/bin/sh\n');
  await apply(b);
  expect([b.git('rev-parse', 'HEAD'), b.git('rev-parse', 'main'), b.read('draft')]).toEqual([head, own, 'uncommitted']);
});

test('a secret in a file, the index or an unpushed commit is not carried', async () => {
  const { a, remote } = await sharedStore();
  const context = await holding(a);
  const refuses = async () => {
    const error = await a.rejects('likely-secret', () => carry(context));
    expect([error.data.field, error.message.includes(TOKEN)]).toEqual(['.env', false]);
  };
  a.write('.env', `KEY=${TOKEN}\n`);
  await refuses();
  a.git('add', '.env');
  a.write('.env', 'KEY=\n');
  await refuses();
  a.git('commit', '-q', '-m', 'Add a key');
  a.commit('Take it out');
  await refuses();
  expect(everyObject(remote)).not.toContain(TOKEN);
  expect((await carry(context, { allowSecret: true })).carried.commits).toHaveLength(2);
});

test('a yield without --carry says what stays behind, and leaves nothing to apply', async () => {
  const { a } = await sharedStore();
  const context = await holding(a);
  a.commit();
  a.write('draft', 'uncommitted');
  await handoff.yieldTask(context, { task: 'task' });
  expect(context.warnings).toEqual([expect.stringContaining('1 unpushed commit and 1 changed file (draft)')]);
  await a.rejects('nothing-carried', () => apply(a));
});

test('what a filter takes in never travels, and applying where the files are changes nothing', async () => {
  const repo = await store();
  const context = await holding(repo);
  repo.git('config', 'filter.scramble.clean', 'tr a-z n-za-m');
  repo.write('.gitattributes', 'vault filter=scramble\n');
  repo.write('vault', 'clear words');
  await carry(context);
  expect(everyObject(repo)).not.toContain('clear words');
  const before = stateOf(repo);
  await apply(repo);
  expect(stateOf(repo)).toEqual(before);
});

test('the brief and every hint lead to the carried code', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  const context = await holding(repo);
  repo.write('draft', 'uncommitted');
  const { commit } = (await carry(context, { to: 'next' })).carried;
  const { brief } = await handoff.inspect(await other.connect(), { task: 'task' });
  expect(brief).toContain(`carried as commit ${commit.slice(0, 12)}; not applied to this worktree`);
  expect(brief).toContain('To take it up: git handoff resume task --as next --apply\n');
  const later = await other.connect('next', { now: () => new Date(Date.now() + 2 * DAY) });
  const { hint } = await other.rejects('handoff-stale', () => handoff.resume(later, { task: 'task', apply: true }));
  expect(hint).toMatch(/resume task --as next --acknowledge-stale --apply$/);
  expect((await apply(other)).brief).toContain('already in this worktree');
});

test('applying strands no commit and upsets no merge, and finishes an apply that was cut short', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  const context = await holding(repo);
  repo.write('theirs', 'committed');
  repo.commit();
  repo.write('draft', 'uncommitted');
  const { commit } = (await carry(context)).carried;
  other.git('switch', '-q', '--detach');
  other.commit('On no branch');
  await other.rejects('detached-commits', () => apply(other));
  other.git('branch', 'kept');
  other.git('merge', '-s', 'ours', '--no-commit', 'main');
  await other.rejects('busy-target', () => apply(other));
  other.git('merge', '--abort');
  other.git('read-tree', '-m', '-u', 'HEAD', commit);
  await apply(other);
  expect(stateOf(other)).toEqual(stateOf(repo));
});

test('undoing an apply that began halfway keeps the files that were there', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  const context = await holding(repo);
  repo.commit();
  repo.write('draft', 'uncommitted');
  const { commit } = (await carry(context)).carried;
  other.git('read-tree', '-m', '-u', 'HEAD', commit);
  const before = stateOf(other);
  const { repository } = await other.connect();
  const applied = await applyWork(repository, await readWorkSnapshot(repository.git, commit), 'main');
  expect(stateOf(other)).toEqual(stateOf(repo));
  await applied.undo();
  expect(stateOf(other)).toEqual(before);
});

test('an untracked repository is refused, as no receiver could apply it', async () => {
  const repo = await store();
  const context = await holding(repo);
  repo.box.repo('repo/vendor');
  expect((await repo.rejects('nested-repository', () => carry(context))).data.path).toBe('vendor');
});
