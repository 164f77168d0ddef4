import { chmodSync, existsSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { observeWorkspace } from '../../lib/workspace/fingerprint.js';
import { isInstalled } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { filesUnder } from '../support/scenes.js';

/** Also checks that looking changed nothing under .git. */
async function look(repo) {
  const { repository } = await repo.connect();
  const before = filesUnder(repository.commonDir);
  const { fingerprint, changes, problem } = await observeWorkspace(repository);
  expect(filesUnder(repository.commonDir)).toEqual(before);
  return { ...fingerprint, paths: changes.map(({ path }) => path), problem };
}

/** The content must be the tree that git itself then commits, and must outlast that commit. */
async function expectWhatGitWouldAdd(repo, ...flags) {
  const seen = await look(repo);
  repo.git('add', '-A', ...flags);
  expect(seen).toMatchObject({ problem: null, content: repo.git('write-tree') });
  repo.git('commit', '-q', '--allow-empty', '-m', 'Everything');
  expect(await look(repo)).toMatchObject({ content: seen.content, dirty: false, paths: [] });
  return seen;
}

function project(files = {}) {
  const repo = sandbox().repo();
  for (const [name, content] of Object.entries(files)) repo.write(name, content);
  repo.commit();
  return repo;
}

const remove = (repo, name) => rmSync(join(repo.path, name), { recursive: true });

test('edits, new files, deletions, modes, links and odd names count; ignored files do not', async () => {
  const repo = project({ '.gitignore': '*.log\n', gone: '1', staged: '1', script: '1' });
  repo.write('staged', '2');
  repo.git('add', 'staged');
  repo.write('staged', '3');
  repo.write('intended', '');
  repo.git('add', '-N', 'intended');
  repo.write('new dir/-é\n"x', 'new');
  repo.write('debug.log', 'ignored');
  remove(repo, 'gone');
  chmodSync(join(repo.path, 'script'), 0o755);
  symlinkSync('nowhere', join(repo.path, 'link'));
  const seen = await expectWhatGitWouldAdd(repo);
  expect(seen).toMatchObject({ dirty: true, branch: 'main' });
  expect(seen.paths).toEqual(['gone', 'intended', 'link', expect.stringContaining('new dir/-é'), 'script', 'staged']);
});

test('a file may become a folder, and a folder a file or a link', async () => {
  const repo = project({ a: '1', 'b/file': '1', 'c/file': '1', 'd/file': '2' });
  for (const name of ['a', 'b', 'c']) remove(repo, name);
  repo.write('a/file', '1');
  repo.write('b', '1');
  symlinkSync('d', join(repo.path, 'c'));
  await expectWhatGitWouldAdd(repo);
});

test('an edit that keeps the size and the time is seen', async () => {
  const repo = project({ file: 'one' });
  repo.git('config', 'core.trustctime', 'false');
  const { mtime } = statSync(join(repo.path, 'file'));
  repo.write('file', 'two');
  for (const name of ['file', '.git/index']) utimesSync(join(repo.path, name), mtime, mtime);
  expect((await look(repo)).paths).toEqual(['file']);
});

test('an unborn branch with no index', async () => {
  const repo = sandbox().folder('new');
  repo.git('init', '-q');
  repo.write('file', '1');
  expect(await expectWhatGitWouldAdd(repo)).toMatchObject({ head: null, branch: 'main', paths: ['file'] });
});

test('a merge with conflicts', async () => {
  const repo = project({ file: 'base\n' });
  repo.git('switch', '-qc', 'side');
  repo.write('file', 'side\n');
  repo.commit();
  repo.git('switch', '-q', 'main');
  repo.write('file', 'main\n');
  repo.commit();
  expect(() => repo.git('merge', 'side')).toThrow();
  await expectWhatGitWouldAdd(repo);
});

test('a split index is not written to, and no hook or file monitor runs', async () => {
  const repo = project();
  repo.git('config', 'core.splitIndex', 'true');
  repo.git('update-index', '--split-index');
  const mark = join(repo.box.path, 'ran');
  const hook = repo.write('.git/hooks/post-index-change', `#!/bin/sh\ntouch '${mark}'\nexit 1\n`, 0o755);
  repo.git('config', 'core.fsmonitor', hook);
  repo.write('file', '1');
  expect((await look(repo)).paths).toEqual(['file']);
  expect(existsSync(mark)).toBe(false);
});

test.runIf(isInstalled('git-lfs'))('LFS files count by their pointer', async () => {
  const repo = project({ '.gitattributes': '*.bin filter=lfs -text\n' });
  repo.git('lfs', 'install', '--local');
  repo.write('model.bin', Buffer.alloc(5000, 7));
  await expectWhatGitWouldAdd(repo);
  expect(repo.git('show', 'HEAD:model.bin')).toContain('size 5000');
});

test.each(['--no-sparse-index', '--sparse-index'])('files outside a sparse cone are kept (%s)', async (flag) => {
  const repo = project({ 'in/file': '1', 'out/file': '1', 'out/other': '1' });
  repo.git('sparse-checkout', 'set', '--cone', flag, 'in');
  expect((await look(repo)).dirty).toBe(false);
  repo.write('in/file', '2');
  repo.write('out/new', '2');
  repo.write('out/other', '2');
  expect((await expectWhatGitWouldAdd(repo, '--sparse')).paths).toEqual(['in/file', 'out/new', 'out/other']);
});

test.each(['--assume-unchanged', '--skip-worktree'])('an edit hidden by %s is seen', async (flag) => {
  const repo = project({ file: '1' });
  repo.git('update-index', flag, 'file');
  expect((await look(repo)).dirty).toBe(false);
  repo.write('file', 'changed');
  expect((await look(repo)).paths).toEqual(['file']);
});

test('a nested repository counts, whether it is empty, dirty, committed or a submodule', async () => {
  const repo = project();
  const inner = repo.at('vendor');
  inner.git('init', '-q');
  const contents = [(await look(repo)).content];
  const steps = [
    () => inner.write('file', '1'),
    () => inner.commit(),
    () => inner.write('file', 'two') && inner.commit(),
    () => repo.commit() && inner.write('file', 'three'),
    () => inner.write('file', 'and four'),
    () => inner.commit(),
  ];
  for (const step of steps) {
    step();
    contents.push((await look(repo)).content);
  }
  expect(contents).not.toContain(null);
  expect(new Set(contents).size).toBe(contents.length);
  await expectWhatGitWouldAdd(repo);
});

test('every change in a submodule counts, whatever git was told to overlook', async () => {
  const repo = project({ file: '1' });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', repo.path, 'vendor');
  repo.commit();
  repo.git('config', 'submodule.vendor.ignore', 'all');
  const inner = repo.at('vendor');
  const steps = [
    [false, () => {}],
    [true, () => inner.write('new', '')],
    [false, () => inner.git('clean', '-qf')],
    [true, () => inner.git('checkout', '-q', 'HEAD~')],
    [false, () => inner.git('checkout', '-q', '-')],
    [true, () => inner.write('file', 'two')],
    [true, () => inner.git('update-index', '--assume-unchanged', 'file')],
  ];
  for (const [dirty, step] of steps) {
    step();
    expect(await look(repo), String(step)).toMatchObject({ dirty, problem: null });
  }
});

test("work in one of the repository's own nested worktrees does not count", async () => {
  const repo = project();
  repo.git('worktree', 'add', '-q', 'trees/other');
  repo.write('trees/other/file', '1');
  expect(await look(repo)).toMatchObject({ dirty: false, problem: null });
});

test('a failure means unknown, never unchanged', async () => {
  const repo = project({ '.gitattributes': '*.txt filter=broken\n' });
  repo.git('config', 'filter.broken.clean', 'false');
  repo.git('config', 'filter.broken.required', 'true');
  repo.write('file.txt', '1');
  expect(await look(repo)).toMatchObject({ content: null, dirty: true, problem: expect.stringContaining('filter') });
});

test('with many untracked files, the memo of hashes never changes the answer', async () => {
  const repo = project({ 'src/kept': '1\n' });
  for (let number = 0; number < 600; number++) repo.write(`many/${number}`, `${number}\r\n`);
  const changes = [
    () => {},
    () => {},
    () => repo.write('many/1', '9\r\n'),
    () => repo.exec('sh', ['-c', 'rm many/2 many/3 README.md; mkdir many/3; echo > many/3/inner; chmod +x many/4']),
    () => repo.write('README.md', 'Back\n'),
    () => repo.write('.gitignore', 'many/5\n'),
    () => repo.write('many/.gitattributes', '* text\n'),
    () => repo.exec('mv', ['src', '../src']),
    () => {},
    () => repo.exec('mv', ['../src', 'src']),
    () => repo.git('commit', '-q', '--allow-empty', '-m', 'Ignore', '--only'),
    () => repo.git('reset', '-q', '--soft', 'HEAD~2'),
    () => repo.write('.git/handoff-hashes', repo.read('.git/handoff-hashes').replace('many/9', 'many/8')),
  ];
  for (const change of changes) {
    await change();
    const { repository } = await repo.connect();
    expect(await observeWorkspace(repository, { remembers: true })).toEqual(await observeWorkspace(repository));
    expect(repo.read('.git/handoff-hashes')).toContain('many/599');
  }
});

test('the memo keeps the line ends of a file that was committed with CRLF, as git add does', async () => {
  const repo = project({ windows: 'a\r\n' });
  repo.write('.git/info/attributes', '* text=auto\n');
  for (let number = 0; number < 600; number++) repo.write(`many/${number}`, '');
  for (const text of ['a\r\nb\r\n', 'a\r\nb\r\nc\r\n', 'a\nb\nc\n']) {
    repo.write('windows', text);
    const { repository } = await repo.connect();
    expect(await observeWorkspace(repository, { remembers: true })).toEqual(await observeWorkspace(repository));
  }
});

test('the memo spares reading tracked files that were only touched', async () => {
  const repo = project(Object.fromEntries(Array.from({ length: 3000 }, (_, number) => [`many/${number}`, '1'])));
  repo.write('.git/info/attributes', 'many/7 filter=counting\n');
  repo.git('config', 'filter.counting.clean', 'echo >> .git/reads; cat');
  await repo.exec('sh', ['-c', 'touch -t 200101010000 many/*']);
  const { repository } = await repo.connect();
  await observeWorkspace(repository, { remembers: true });
  const reads = repo.read('.git/reads');
  expect((await observeWorkspace(repository, { remembers: true })).changes).toEqual([]);
  expect(repo.read('.git/reads')).toBe(reads);
});
