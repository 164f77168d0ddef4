import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../../lib/checkouts/checkout.js';
import { readStashes } from '../../lib/gate/whole-change/stashes.js';
import { continueOperation } from '../../lib/git/commit-work.js';
import { sandboxFolder } from '../../lib/git/confined.js';
import { readHead, readWorkingTree } from '../../lib/git/content.js';
import { readBranchesAsLeft } from '../../lib/git/kept-refs.js';
import { isMidOperation, operationIn } from '../../lib/git/operation.js';
import { readReflog } from '../../lib/git/reflog.js';
import { openRepository } from '../../lib/git/repository.js';
import { confinedTask } from '../support/private-git.js';
import { sandbox } from '../support/sandbox.js';

const hasReftable = /version 2\.(4[5-9]|[5-9]\d)/.test(execFileSync('git', ['version']).toString());
const othersIn = (repo) =>
  repo
    .refs()
    .replace(/^refs\/heads\/task .*\n?/m, '')
    .trim();

function change(place, name, content = name) {
  place.write(name, `${content}\n`);
  return place.commit(`Write ${name}`);
}

test('git works inside with the settings and hooks of the project, and with none of its credentials', async () => {
  const repo = sandbox().repo();
  repo.git('tag', '-a', '-m', 'One', 'v1');
  repo.git('remote', 'add', 'origin', 'https://ada:dummy-one@example.invalid/app.git');
  repo.git('config', 'http.extraHeader', 'Authorization: Bearer dummy-two');
  repo.git('config', 'credential.helper', '!echo password=dummy-three');
  repo.git('config', 'user.name', 'Ada "A." Lovelace');
  repo.git('update-ref', 'refs/handoff-local/private', 'HEAD');
  repo.write('.git/info/exclude', 'scratch\n');
  repo.write('../home-machine/.config/git/ignore', 'notes\n');
  repo.write('.git/hooks/commit-msg', '#!/bin/sh\necho Hooked >>"$1"\n', 0o755);
  repo.write('.git/hooks/post-commit', '#!/bin/sh\n: dummy-four\n', 0o755);
  const { place, attempt, real, repository } = await confinedTask(repo);
  const before = othersIn(repo);
  const commit = await attempt(async ({ path, readable, writable }) => {
    const inside = place.withEnv({ HOME: '/nonexistent' });
    expect(inside.git('rev-parse', '--absolute-git-dir')).toBe(path);
    expect({ readable, writable }).toEqual({ readable: [join(repo.path, '.git/objects')], writable: [path] });
    const files = readdirSync(path, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
    expect(files.map((each) => readFileSync(join(each.parentPath, each.name))).join()).not.toMatch(
      /dummy|handoff-local/,
    );
    for (const name of ['scratch', 'notes']) inside.write(name, '');
    const made = change(inside, 'a');
    expect(inside.git('show', '--format=%an %B', '--name-only')).toMatch(/^Ada "A." Lovelace Write a\nHooked\n+a$/);
    expect(inside.git('describe')).toMatch(/^v1-1-/);
    inside.git('update-ref', 'refs/heads/main', made);
    inside.git('tag', '-d', 'v1');
    inside.write('staged', '');
    inside.git('add', 'staged');
    // Our own git still finds the real folder, and so a save holds the files that the agent has committed.
    const outside = await openRepository(place.path, place.env);
    expect(outside.gitDir).toBe(repository.gitDir);
    const { changes } = await readWorkingTree(outside, await readHead(outside.git));
    expect(changes.map((each) => String(each.path))).toEqual(['a', 'staged']);
    return made;
  });
  expect(place.git('rev-parse', '--absolute-git-dir', 'task')).toBe(`${repository.gitDir}\n${commit}`);
  expect(real('status', '--short', '--branch')).toBe('## task\nA  staged');
  expect(othersIn(repo)).toBe(before);
  expect(readdirSync(sandboxFolder(repository.gitDir, 'open'))).toEqual([]);
  repo.git('fsck', '--strict');
});

test.each(['files', ...(hasReftable ? ['reftable'] : [])])(
  'a stash, other branches and half a rebase are seen outside, and found again by the next attempt (%s)',
  async (format) => {
    const repo = sandbox().repo();
    if (format === 'reftable') repo.git('refs', 'migrate', '--ref-format=reftable');
    const { place, attempt, real, repository } = await confinedTask(repo);
    change(repo, 'a', 'theirs');
    const before = othersIn(repo);
    const side = await attempt(() => {
      place.git('switch', '-qc', 'side');
      const made = change(place, 'side');
      place.git('switch', '-q', 'task');
      change(place, 'a', 'ours');
      place.write('stashed', '');
      place.git('stash', '-qu');
      expect(() => place.git('rebase', 'main')).toThrow();
      expect(isMidOperation(repository)).toBe(true);
      return made;
    });
    const { git, gitDir } = repository;
    expect(operationIn(repository)).toBe('rebase');
    expect(real('status', '--short')).toBe('AA a');
    expect((await readBranchesAsLeft(git, gitDir)).get('refs/heads/side')).toBe(side);
    expect(await readStashes(git, gitDir)).toMatchObject([{ action: expect.stringMatching(/^WIP on task/) }]);
    expect((await readReflog(git, 'HEAD')).map(({ action }) => action)).toEqual(
      expect.arrayContaining(['commit: Write side', 'checkout: moving from side to task']),
    );
    repo.git('gc', '-q', '--prune=now');
    await attempt(() => {
      change(place, 'a', 'both');
      place.git('-c', 'core.editor=:', 'rebase', '--continue');
      place.git('stash', 'pop');
      place.git('merge', '-q', '--no-edit', 'side');
      place.git('branch', '-d', 'side');
      place.git('switch', '-qc', 'feature');
      place.commit();
    });
    expect(operationIn(repository)).toBeUndefined();
    expect(await readStashes(git, gitDir)).toEqual([]);
    expect(real('status', '--short', '--branch')).toBe('## HEAD (no branch)');
    real('commit', '-qm', 'From outside', '--allow-empty');
    await attempt(() => expect(place.git('log', '-1', '--format=%D %s')).toBe('HEAD -> feature From outside'));
    expect(othersIn(repo)).toBe(before);
  },
);

test('a resolved rebase is finished outside, unless it would move another branch', async () => {
  const repo = sandbox().repo();
  const { place, attempt, repository } = await confinedTask(repo);
  const target = change(repo, 'a', 'theirs');
  await attempt(({ path }) => {
    change(place, 'a', 'ours');
    expect(() => place.git('rebase', 'main')).toThrow();
    place.write('a', 'both\n');
    writeFileSync(join(path, 'rebase-merge/head-name'), 'refs/heads/main\n');
    writeFileSync(join(path, 'ORIG_HEAD'), 'ref: refs/heads/main\n');
  });
  await continueOperation(repository);
  expect(operationIn(repository)).toBe('rebase');
  await attempt(({ path }) => writeFileSync(join(path, 'rebase-merge/head-name'), 'refs/heads/task\n'));
  await continueOperation(repository);
  expect(operationIn(repository)).toBeUndefined();
  expect(repo.git('rev-parse', 'main', 'task^')).toBe(`${target}\n${target}`);
});

test('after a kill, opening the worktree takes the commits in and mends .git', async () => {
  const repo = sandbox().repo();
  const { place, open, main, repository } = await confinedTask(repo);
  await open();
  const commit = change(place, 'a');
  await Checkout.open(main, place.path);
  expect(repo.git('rev-parse', 'task')).not.toBe(commit);
  rmSync(sandboxFolder(repository.gitDir, 'present'), { recursive: true });
  place.write('.git', 'gitdir: /nonexistent\n');
  await Checkout.open(main, place.path);
  expect(place.git('rev-parse', '--absolute-git-dir', 'task')).toBe(`${repository.gitDir}\n${commit}`);
  expect(await Checkout.remove(main, place.path, 'none')).toBe(true);
});

test('links and FIFOs are passed over, and damaged or oversized commits move nothing', async () => {
  const repo = sandbox().repo();
  const { place, open, repository } = await confinedTask(repo);
  const privateGit = await open();
  const at = (name) => join(privateGit.path, name);
  const good = change(place, 'a');
  repo.write('../secret/todo', 'dummy\n');
  symlinkSync(join(repo.box.path, 'secret'), at('sequencer'));
  symlinkSync(join(repo.box.path, 'secret/todo'), at('MERGE_MSG'));
  execFileSync('mkfifo', [at('SQUASH_MSG'), at('refs/heads/pipe'), at('objects/pack/pipe.pack')]);
  await privateGit.takeIn();
  expect(['sequencer', 'MERGE_MSG', 'SQUASH_MSG'].filter((name) => existsSync(join(repository.gitDir, name)))).toEqual(
    [],
  );
  rmSync(at('refs/heads/pipe'));

  const input = `100644 blob ${place.git('rev-parse', 'HEAD:a')}\t.git\n`;
  const bad = place.git('commit-tree', '-m', 'Bad', '-p', good, place.git('mktree', { input }));
  writeFileSync(at('refs/heads/task'), `${bad}\n`);
  await expect(privateGit.takeIn()).rejects.toMatchObject({ code: 'incomplete-work' });
  writeFileSync(at('refs/heads/task'), `${'1'.repeat(40)}\n`);
  await expect(privateGit.takeIn()).rejects.toMatchObject({ code: 'incomplete-work' });
  writeFileSync(at('objects/pack/huge.pack'), '');
  truncateSync(at('objects/pack/huge.pack'), 2 ** 31);
  await expect(privateGit.close()).rejects.toMatchObject({ code: 'too-large' });
  expect(place.git('rev-parse', 'task')).toBe(good);
  expect(existsSync(sandboxFolder(repository.gitDir, 'refused', 'git'))).toBe(true);
});

test.each([['--depth=1'], ['--filter=blob:none']])('commits are taken in from a clone made with %s', async (flag) => {
  const box = sandbox();
  const origin = box.repo();
  origin.git('config', 'uploadpack.allowFilter', 'true');
  for (const content of ['one', 'two']) change(origin, 'a', content);
  const repo = box.clone(`file://${origin.path}`, 'clone', 'machine', flag);
  const { place, attempt } = await confinedTask(repo);
  const commit = await attempt(() => {
    expect(place.git('log', '--format=%s')).toBe(repo.git('log', '--format=%s'));
    const made = change(place, 'b');
    place.git('repack', '-qadl');
    return made;
  });
  expect(repo.git('rev-parse', 'task')).toBe(commit);
  repo.git('fsck');
});

test('submodules and files of Git LFS work inside, and what is new in them is taken in', async () => {
  const box = sandbox();
  const library = box.repo('library');
  const repo = box.repo();
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  repo.git('submodule', '-q', 'add', library.path, 'vendor/library');
  repo.git('lfs', 'install');
  repo.git('lfs', 'track', '*.bin');
  change(repo, 'old.bin');
  const { place, attempt, real, repository } = await confinedTask(repo);
  const newer = change(library, 'newer');
  await attempt(({ path }) => {
    const inner = place.at('vendor/library');
    expect(inner.git('rev-parse', '--absolute-git-dir')).toBe(join(path, 'modules/vendor/library'));
    inner.git('pull', '-q', 'origin', 'main');
    rmSync(join(place.path, 'old.bin'));
    place.git('checkout', 'old.bin');
    expect(place.read('old.bin')).toBe('old.bin\n');
    change(place, 'new.bin', 'x'.repeat(5000));
  });
  expect(place.at('vendor/library').git('rev-parse', 'HEAD', 'origin/main')).toBe(`${newer}\n${newer}`);
  expect(real('status', '--short')).toBe('');
  rmSync(join(place.path, 'new.bin'));
  await repository.git.bytes(['checkout', '--', 'new.bin']);
  expect(place.read('new.bin')).toHaveLength(5001);
});

test('a second sandbox shares the folder while it is up to date, and a mounted one changes no file on disk', async () => {
  const repo = sandbox().repo();
  const { place, open, real } = await confinedTask(repo);
  const usual = place.read('.git');
  const mounted = await open({ canMount: true });
  expect(place.read('.git')).toBe(usual);
  expect(readFileSync(mounted.placed[0].source, 'utf8')).toBe(`gitdir: ${mounted.path}\n`);
  await mounted.close();

  const agent = await open();
  const commit = change(place, 'a');
  await agent.takeIn();
  const check = await open({ keepsCommits: false });
  expect(check.path).toBe(agent.path);
  await check.close();
  real('update-ref', 'HEAD', 'main');
  const hook = await open({ keepsCommits: false });
  expect(place.git('status', '--short')).toBe('A  a');
  await hook.close();
  real('update-ref', 'HEAD', commit);
  expect(place.git('rev-parse', '--absolute-git-dir')).toBe(agent.path);
  await agent.close();
  expect(place.read('.git')).toBe(usual);
});
