import { spawnSync } from 'node:child_process';
import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { Place, PROJECT, sandbox, store } from '../support/sandbox.js';
import { filesUnder, waitingTask } from '../support/scenes.js';

const [major, minor] = String(spawnSync('git', ['version']).stdout)
  .match(/\d+/g)
  .map(Number);
const hasReftable = major > 2 || minor >= 45;

/** A handoff from start to finish. Returns the fingerprint that it bound. */
async function handOver(place) {
  const [sender, receiver] = [await place.connect(), await place.connect('codex')];
  await handoff.init(sender);
  await handoff.add(sender, { title: 'Task', require: ['true'], claim: true });
  await handoff.yieldTask(sender);
  const { fingerprint } = (await handoff.resume(receiver)).handoff;
  await handoff.capture(receiver, { command: ['true'] });
  await handoff.done(receiver);
  expect(await handoff.verify(sender)).toMatchObject({ valid: true, commits: 6 });
  expect([...sender.warnings, ...receiver.warnings].filter((text) => !text.includes('leaves uncommitted'))).toEqual([]);
  return fingerprint;
}

test('an unborn branch', async () => {
  const repo = sandbox().folder('new');
  repo.git('init', '-q');
  repo.write('file', '1');
  expect(await handOver(repo)).toMatchObject({ head: null, branch: 'main' });
});

test('a detached HEAD, from a subfolder with spaces, with no git identity', async () => {
  const repo = sandbox().repo('my project: é');
  repo.git('switch', '-q', '--detach');
  repo.write('../home-machine/.gitconfig', '[user]\nuseConfigOnly = true\n');
  expect(await handOver(repo.at('a folder/deeper'))).toMatchObject({ branch: null });
  expect(repo.git('notes', '--ref=handoff', 'show')).toContain('exit 0');
  expect((await repo.ok('whoami')).agent).toBe('user');
});

test.skipIf(!hasReftable)('a reftable repository', async () => {
  const repo = sandbox().folder('repo');
  repo.git('init', '-q', '--ref-format=reftable');
  const head = repo.commit();
  expect(await handOver(repo.worktree('linked'))).toMatchObject({ head, branch: 'linked' });
});

test('the main, a sibling, a nested and a symlinked worktree share one board', async () => {
  const repo = await store();
  const sibling = repo.worktree('sibling');
  repo.git('worktree', 'add', '-q', 'trees/nested');
  symlinkSync(sibling.path, join(repo.box.path, 'link'));
  const link = new Place(repo.box, join(repo.box.path, 'link'), repo.env);
  await handoff.add(await link.connect(), { title: 'Task', id: 'task', claim: true });
  const held = [];
  for (const place of [repo, sibling, repo.at('trees/nested'), link]) {
    const status = await handoff.status(await place.connect());
    expect(status.counts.claimed).toBe(1);
    held.push(status.held.length);
  }
  expect(held).toEqual([0, 1, 0, 1]);
});

test('a bare repository with worktrees', async () => {
  const box = sandbox();
  const bare = box.clone(box.repo().path, 'bare.git', undefined, '--bare');
  await handOver(bare.worktree('work'));
  const context = await bare.connect();
  expect((await handoff.list(context, { all: true })).tasks).toMatchObject([{ state: 'done' }]);
  await bare.rejects('no-worktree', () => handoff.yieldTask(context, { goal: 'Anything' }));
});

test('a SHA-256 repository, and a folder in no repository, are refused before anything is written', async () => {
  const box = sandbox();
  const [repo, outside] = [box.folder('repo'), box.folder('outside')];
  repo.git('init', '-q', '--object-format=sha256');
  const before = filesUnder(box.path);
  expect((await repo.fails(2, 'unsupported-repository', 'init')).message).toContain('sha256');
  expect(await outside.json('init')).toMatchObject({ status: 2, error: { code: 'not-a-repository' } });
  expect(filesUnder(box.path)).toEqual(before);
});

test('with a read-only .git and no cache, reads work and a write says why it cannot', async () => {
  const { repo, report } = await waitingTask();
  const { box } = repo;
  rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true });
  // Permissions do not bind root, so root hands the sandbox, with a copy of the program, to another user.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  for (const folder of ['bin', 'dist']) cpSync(join(PROJECT, folder), join(box.path, folder), { recursive: true });
  if (user.uid) await repo.exec('chown', ['-R', '65534:65534', box.path]);
  const run = (...args) => repo.exec(process.execPath, [join(box.path, 'bin/git-handoff'), ...args], user);
  await repo.exec('chmod', ['-R', 'a-w', '.git']);
  try {
    expect(await run('cat', report.sha256)).toMatchObject({ status: 0, stdout: 'checking\n' });
    expect(await run('inspect')).toMatchObject({ status: 0, stdout: expect.stringMatching(/Drift +none/), stderr: '' });
    expect(await run('verify')).toMatchObject({ status: 0, stderr: '' });
    const write = await run('note', 'login', 'Hello', '--json');
    expect([write.status, JSON.parse(write.stdout).error.code]).toEqual([7, 'read-only']);
  } finally {
    await repo.exec('chmod', ['-R', 'u+w', '.git']);
  }
});
