import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { isInstalled } from '../../support/processes.js';
import { sandbox } from '../../support/sandbox.js';
import { claimedTask } from '../../support/worktrees.js';

const scanOf = async (place, request) => handoff.scan(await place.connect(), request);
const labels = (paths) => paths.map(({ label }) => label);
const overlapping = ({ overlaps }) => overlaps.map(({ path }) => path.label);
const problems = ({ coverage }) => coverage.problems.map(({ code, worktree }) => [code, worktree]);

/** Two worktrees that overlap in README.md, and a third that is clean. */
function threeWorktrees() {
  const repo = sandbox().repo();
  const [second, third] = [repo.worktree('second'), repo.worktree('third')];
  repo.write('README.md', 'one\n');
  second.write('README.md', 'two\n');
  return { repo, second, third };
}

/** The same place, where each `git status` is followed by a script. */
function afterEachStatus(place, script) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { env: place.env }).toString().trim();
  const shims = place.box.folder('shims');
  shims.write(
    'git',
    `#!/bin/sh\n'${real}' "$@" || exit\ncase " $* " in *" status "*) ${script};; esac\nexit 0\n`,
    0o755,
  );
  return place.withEnv({ PATH: `${shims.path}${delimiter}${place.env.PATH}` });
}

function everyFile({ box }) {
  return readdirSync(box.path, { recursive: true }).map((name) => {
    const { size, mtimeMs } = lstatSync(join(box.path, name));
    return [name, size, mtimeMs];
  });
}

describe('what is dirty', () => {
  test('staged, unstaged, unmerged and untracked paths are, and both names of a rename', async () => {
    const repo = sandbox().repo();
    for (const name of ['staged', 'unstaged', 'unmerged', 'old', 'deleted', 'uncached']) repo.write(name, `${name}\n`);
    repo.write('.gitignore', 'ignored\n');
    repo.commit();
    const other = repo.worktree('other');
    other.write('unmerged', 'theirs\n');
    other.commit();
    repo.write('unmerged', 'ours\n');
    repo.commit();
    expect(() => repo.git('merge', 'other')).toThrow();
    repo.git('config', 'status.showUntrackedFiles', 'no');
    for (const name of ['staged', 'unstaged', 'deep/in/untracked', 'ignored']) repo.write(name, 'new\n');
    repo.git('add', 'staged');
    repo.git('mv', 'old', 'new');
    repo.git('rm', '--cached', 'uncached');
    rmSync(join(repo.path, 'deleted'));
    for (const name of ['old', 'new', 'ignored', 'deep/in/another']) other.write(name, 'other\n');

    const found = await scanOf(repo.at('deep'));
    expect(labels(found.repositories[0].worktrees[0].dirty)).toEqual(
      'deep/in/untracked deleted new old staged uncached unmerged unstaged'.split(' '),
    );
    expect(found).toMatchObject({ coverage: { status: 'complete', problems: [] }, conclusion: 'overlap' });
    expect(overlapping(found)).toEqual(['new', 'old']);
  });

  test('a path is its exact bytes', async () => {
    const repo = sandbox().repo();
    const other = repo.worktree('other');
    const write = (place, name) => writeFileSync(Buffer.from(`${place.path}/${name}`, 'latin1'), '');
    const shared = [' two  spaces ', 'caf\xe9', 'new\nline', 'tab\tbed'];
    for (const name of [...shared, 'a\xff', 'b\n']) write(repo, name);
    for (const name of [...shared, 'a\xfe', 'b\\x0a']) write(other, name);
    other.git('add', '-A');

    const found = await scanOf(repo);
    expect(found.overlaps.map(({ path }) => atob(path.base64))).toEqual(shared);
    expect(overlapping(found)).toEqual([' two  spaces ', 'caf\\xe9', 'new\\x0aline', 'tab\\x09bed']);
  });

  test.runIf(isInstalled('git-lfs'))('submodules, sparse cones and LFS are covered, writing nothing', async () => {
    const { repo } = await claimedTask();
    const local = ['-c', 'protocol.file.allow=always'];
    repo.git(...local, 'submodule', 'add', repo.box.repo('library').path, 'library');
    repo.git('lfs', 'install', '--skip-repo');
    repo.git('lfs', 'track', '*.bin');
    for (const name of ['big.bin', 'in/file', 'out/file']) repo.write(name, 'first\n');
    repo.commit();
    const sparse = repo.worktree('sparse');
    sparse.git(...local, 'submodule', 'update', '--init');
    sparse.git('sparse-checkout', 'set', 'in');
    expect(await scanOf(repo)).toMatchObject({ coverage: { status: 'complete' }, conclusion: 'clear', overlaps: [] });

    // Of the same size, so that git has to run the filter to see the change.
    for (const place of [repo, sparse])
      for (const name of ['big.bin', 'library/README.md']) place.write(name, 'other\n');
    repo.write('out/file', 'other\n');
    for (const name of ['hooks', 'handoff/cache']) rmSync(join(repo.path, '.git', name), { recursive: true });
    const before = everyFile(repo);
    const found = await scanOf(repo);
    expect([found.coverage.status, ...overlapping(found)]).toEqual(['complete', 'big.bin', 'library']);
    expect(everyFile(repo)).toEqual(before);
    expect((await scanOf(repo.at('library'))).repositories[0].worktrees).toMatchObject([
      { name: 'library', dirty: [{ label: 'README.md' }] },
    ]);
  });

  test('the worktrees of a bare repository are scanned, and told apart when their folders are named alike', async () => {
    const box = sandbox();
    const bare = box.clone(box.repo().path, 'bare.git', undefined, '--bare');
    for (const name of ['a', 'b']) {
      bare.git('worktree', 'add', '-b', name, `../${name}/work`);
      box.folder(`${name}/work`).write('file', name);
    }
    expect((await scanOf(bare)).overlaps).toMatchObject([{ path: { label: 'file' }, worktrees: ['work', 'work (2)'] }]);
  });
});

describe('coverage', () => {
  test.for([
    ['worktree-missing', ({ third }) => rmSync(third.path, { recursive: true })],
    ['worktree-unreadable', ({ repo }) => repo.write('.git/worktrees/third/index', 'not an index')],
    ['worktree-unreadable', ({ third }) => rmSync(join(third.path, '.git'))],
    ['worktree-unreadable', ({ third }) => third.write('.git', `gitdir: ${third.box.repo('stranger').path}/.git\n`)],
  ])('%s makes it partial, and the overlap that was seen is kept', async ([code, damage]) => {
    const places = threeWorktrees();
    damage(places);
    const found = await scanOf(places.repo);
    expect([found.coverage.status, problems(found)]).toEqual(['partial', [[code, 'third']]]);
    expect(found.repositories[0].worktrees[2]).toMatchObject({ name: 'third', dirty: null });
    expect(overlapping(found)).toEqual(['README.md']);
  });

  test('a worktree that git no longer lists is missed, and nothing is concluded', async () => {
    const { repo } = threeWorktrees();
    rmSync(join(repo.path, '.git/worktrees/second/gitdir'));
    const found = await scanOf(repo);
    expect([found.conclusion, problems(found)]).toEqual([null, [['worktree-unreadable', null]]]);
  });

  test('a folder that git cannot open makes it partial, though git exits 0', async () => {
    const { repo, third } = threeWorktrees();
    // Too deep for a path to name, which stops root too.
    const deep = Array.from({ length: 25 }, () => 'd'.repeat(200)).join('/');
    await third.exec('mkdir', ['-p', deep]);
    const found = await scanOf(repo);
    await third.exec('rm', ['-rf', deep.slice(0, 200)]);
    expect(problems(found)).toEqual([['worktree-unreadable', 'third']]);
  });

  test.for([
    ['a new file', 'third', 'echo >late'],
    ['a further edit to a dirty file', 'second', 'test -e ../seen && echo more >>README.md; touch ../seen'],
  ])('%s during the scan makes it partial', async ([, name, edit]) => {
    const { repo } = threeWorktrees();
    const found = await scanOf(afterEachStatus(repo, `if test "\${PWD##*/}" = ${name}; then ${edit}; fi`));
    expect([found.coverage.status, problems(found)]).toEqual(['partial', [['worktree-changed', name]]]);
  });

  test('so does a new worktree', async () => {
    const repo = sandbox().repo();
    const found = await scanOf(afterEachStatus(repo, 'test -e ../late || git worktree add -q ../late'));
    expect([found.conclusion, problems(found)]).toEqual([null, [['repository-changed', null]]]);
  });

  test('when git never answers, it is unavailable and the overlaps are null', async () => {
    const found = await scanOf(afterEachStatus(sandbox().repo(), 'exec sleep 600'), { timeoutMs: 300 });
    expect(found).toMatchObject({
      coverage: { status: 'unavailable', problems: [{ code: 'timeout' }] },
      conclusion: null,
      overlaps: null,
    });
  });

  test('exactly the given roots are scanned, each once and by itself', async () => {
    const { repo, second } = threeWorktrees();
    const [one, other] = [repo.box.repo('one'), repo.box.repo('other')];
    for (const place of [one, other]) place.write('README.md', 'changed\n');
    expect(await scanOf(repo, { repos: ['../one', other.path] })).toMatchObject({ conclusion: 'clear' });
    expect(overlapping(await scanOf(one, { repos: [repo.path, second.path] }))).toEqual(['README.md']);

    mkdirSync(join(one.path, 'inner'));
    const found = await scanOf(one, { repos: ['inner', '../gone', repo.box.folder('plain').path] });
    expect(found.coverage.problems.map(({ code }) => code)).toEqual([
      'not-a-root',
      'repository-missing',
      'repository-unreadable',
    ]);
    expect(found.repositories.map(({ worktrees }) => worktrees)).toEqual([null, null, null]);
  });
});

describe('with a store', () => {
  test('it shows who holds a task in each worktree', async () => {
    const { repo } = await claimedTask();
    const codex = await repo.worktree('second').connect('codex');
    await handoff.add(codex, { title: 'Docs', id: 'docs', claim: true });
    await handoff.yieldTask(codex, { to: 'pi' });
    repo.worktree('third');
    expect((await scanOf(repo)).repositories[0].worktrees.map(({ tasks }) => tasks)).toEqual([
      [{ id: 'login', state: 'claimed', agent: 'claude' }],
      [{ id: 'docs', state: 'waiting', agent: 'pi' }],
      [],
    ]);
  });

  test('a kept report has its own id and no absolute path, and a repeat gives it back', async () => {
    const { repo, claude } = await claimedTask();
    repo.worktree('broken');
    repo.write('.git/worktrees/broken/index', 'not an index');
    const request = { task: 'login', repos: [repo.path, join(repo.box.path, 'gone')], operation: 'look' };
    const { task, receipt, report, ...found } = await handoff.scan(claude, request);
    const { stdout } = await repo.run('cat', report.sha256);
    expect(JSON.parse(stdout)).toEqual(found);
    expect(stdout).not.toContain(repo.box.path);
    expect(task.evidence).toMatchObject([{ kind: 'scan', passed: false, exitStatus: 3 }]);

    const refs = repo.refs();
    expect(await handoff.scan(claude, request)).toMatchObject({ ...found, receipt: { ...receipt, replayed: true } });
    expect(repo.refs()).toBe(refs);
    expect((await handoff.scan(claude, { ...request, operation: 'again' })).scanId).not.toBe(found.scanId);
    await repo.rejects('not-holder', () => scanOf(repo, { task: 'login' }));
  });

  test('only a fresh, complete scan of your own with the required conclusion finishes a task', async () => {
    const { repo, claude } = await claimedTask({ requireScan: 'overlap' });
    const codex = await repo.connect('codex');
    const whyNot = async (who) => (await repo.rejects('evidence-missing', () => handoff.done(who))).data.unmet[0].why;
    await handoff.scan(claude, { task: 'login' });
    expect(await whyNot(claude)).toBe('wrong-conclusion');

    for (const place of [repo.worktree('second'), repo]) place.write('README.md', 'changed\n');
    await handoff.scan(claude, { task: 'login' });
    await handoff.yieldTask(claude);
    await handoff.resume(codex);
    expect(await whyNot(codex)).toBe('not-run');
    await handoff.scan(codex, { task: 'login', repos: ['.', '../gone'] });
    expect(await whyNot(codex)).toBe('failed');
    await handoff.scan(codex, { task: 'login' });
    repo.write('README.md', 'changed again\n');
    expect(await whyNot(codex)).toBe('stale');
    await handoff.scan(codex, { task: 'login' });
    expect((await handoff.done(codex)).task.state).toBe('done');
  });
});

test('the command exits 1, 0, 3 or 7, with data, and needs no repository of its own', async () => {
  const { repo, second } = threeWorktrees();
  const outside = repo.box.folder('outside');
  const outcome = async (place, ...args) => {
    const { status, data } = await place.json('scan', ...args);
    return [status, data.coverage.status, data.conclusion];
  };
  expect(await outcome(repo)).toEqual([1, 'complete', 'overlap']);
  second.commit();
  expect(await outcome(outside, '--repo', '../repo')).toEqual([0, 'complete', 'clear']);
  expect(await outcome(outside, '--repo', '../repo', '--repo', 'gone')).toEqual([3, 'partial', null]);
  expect(await outcome(outside, '--repo', 'gone')).toEqual([7, 'unavailable', null]);
  expect((await repo.run('scan', '--repo', '.', '--repo', 'gone')).stdout).toMatch(/overlap cannot be ruled out\.\n$/);
  await repo.fails(2, 'usage', 'scan', '--operation', 'look');
});
