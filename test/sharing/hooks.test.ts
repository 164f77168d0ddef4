import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import yaml from 'yaml';
import * as handoff from '../../lib/index.js';
import { lefthookAdvice } from '../../lib/sharing/lefthook.js';
import { httpRemote } from '../support/http-remote.js';
import { isInstalled } from '../support/processes.js';
import { Place, PROJECT, sandbox } from '../support/sandbox.js';
import { expectSame, HAS_CONFIG_HOOKS, hookCheck, LEDGER, sharedTask, strangersCommit } from '../support/sharing.js';

const push = (place, ...args) => place.exec('git', ['push', '-q', ...args]);
const USERS_HOOK = '#!/bin/sh\nset -eu\ncat >../input\ntest ! -f ../veto\n';

/** Each bad ledger is refused with its reason, and a sound one is let through. */
async function expectGuarded({ box, remote, a, ca }, ...flags) {
  const other = box.repo('other');
  await handoff.init(await other.connect());
  a.git('fetch', '-q', other.path, `${LEDGER}:refs/other`);
  const before = remote.refs();
  for (const [source, reason] of [
    [strangersCommit(a), 'no good signature'],
    [`+${LEDGER}~1`, 'would drop 1 envelope'],
    ['+main', 'does not start a valid ledger'],
    ['+refs/other', 'would replace store'],
    ['', 'would delete the ledger'],
  ]) {
    const result = await push(a, ...flags, 'origin', `${source}:${LEDGER}`);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
  }
  expect(remote.refs()).toBe(before);
  await handoff.note(ca, { task: 'task', text: 'Sound' });
  expect(await push(a, ...flags, 'origin', 'refs/handoff/*:refs/handoff/*')).toMatchObject({ status: 0, stderr: '' });
  expectSame(LEDGER, remote, a);
}

/** A machine that has git and a shell, but not this program. */
function withoutProgram(place) {
  const bin = place.box.folder('bin').path;
  for (const name of ['git', 'cat', 'sh']) {
    const folder = place.env.PATH.split(':').find((each) => existsSync(join(each, name)));
    symlinkSync(join(folder, name), join(bin, name));
  }
  return place.withEnv({ PATH: bin });
}

function project() {
  const box = sandbox();
  const [remote, repo] = [box.bare(), box.repo()];
  repo.git('remote', 'add', 'origin', remote.path);
  repo.git('push', '-q', '-u', 'origin', 'main');
  return { box, remote, repo };
}

test('a plain push carries the ledger, reports and notes, even with no code to push', async () => {
  const { remote, a, b, ca } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  const { report } = await handoff.capture(ca, { task: 'task', command: ['git', 'version'] });
  a.commit();
  expect(await push(a)).toMatchObject({ status: 0, stderr: '' });
  for (const ref of ['main', LEDGER, 'refs/handoff/reports', 'refs/notes/handoff']) expectSame(ref, remote, a);
  b.git('pull', '-q');
  expect((await b.run('cat', report.sha256)).stdout).toContain('git version');

  await handoff.note(ca, { task: 'task', text: 'Alone' });
  a.git('-c', 'handoff.autoPush=false', 'push', '-q');
  expect((await handoff.status(ca)).sharing.unpushed).toBe(1);
  a.git('push', '-q');
  expectSame(LEDGER, remote, a);
});

test('pre-push refuses a forged, rewound or deleted ledger', async () => {
  await expectGuarded(await sharedTask());
});

test('pre-receive refuses the same, and code never depends on the program', async () => {
  const shared = await sharedTask();
  const { remote, a } = shared;
  remote.write('hooks/pre-receive', readFileSync(join(PROJECT, 'hooks', 'pre-receive')), 0o755);
  await expectGuarded(shared, '--no-verify');
  const bare = withoutProgram(a);
  expect(await push(bare, 'origin', 'main:refs/heads/fix/ledger')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('git-handoff is not on PATH'),
  });
  expect((await push(bare, 'origin', `:${LEDGER}`)).status).toBe(1);
});

test("a former holder cannot push the task's branch while another holds the task", async () => {
  const { a, b, ca, cb } = await sharedTask();
  for (const clone of [a, b]) clone.git('switch', '-q', '-c', 'fix');
  await handoff.claim(ca, { task: 'task' });
  expect((await push(a, 'origin', 'fix')).status).toBe(0);
  await handoff.claim(cb, { task: 'task', takeover: true, reason: 'It went quiet' });

  a.commit();
  expect(await push(a, 'origin', 'fix')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("you no longer hold 'task', and 'codex' does"),
  });
  expect((await push(a, 'origin', 'fix:elsewhere')).status).toBe(0);
  b.commit('The new holder works');
  expect((await push(b, 'origin', 'fix')).status).toBe(0);
  await handoff.release(cb, { task: 'task' });
  expect((await push(a, 'origin', '+fix')).status).toBe(0);
});

test('code is pushed though the store cannot be, for any reason', async () => {
  const { remote, a, ca } = await sharedTask();
  await handoff.note(ca, { task: 'task', text: 'Unpushed' });
  const expectCodeAlone = async (reason) => {
    a.commit();
    expect(await push(a, 'origin', 'main', 'main:refs/heads/fix/ledger')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(reason),
    });
    expectSame('main', remote, a);
  };
  // Fetches stall, while pushes take another way.
  (await httpRemote(remote, [a])).stall();
  a.git('config', 'remote.origin.pushurl', remote.path);
  a.git('config', 'handoff.hookTimeout', '0.5');
  await expectCodeAlone('did not answer in time');
  a.write('.git/handoff/remote.lock', String(process.pid));
  await expectCodeAlone('another command is still waiting');
  a.git('config', 'handoff.timeout', 'soon');
  await expectCodeAlone("handoff.timeout is 'soon'");
});

test.each([
  ['a hook of its own', '.git/hooks/pre-push', () => {}],
  [
    'a global core.hooksPath',
    '../hooks/pre-push',
    (repo) => {
      repo.git('config', '--global', 'core.hooksPath', join(repo.box.path, 'hooks'));
    },
  ],
])('beside %s, both hooks run, also after the repository moves', async (_, path, configure) => {
  const { box, remote, repo } = project();
  repo.write(path, USERS_HOOK, 0o755);
  configure(repo);
  const context = await repo.connect();
  await handoff.init(context, { remote: 'origin' });
  await handoff.add(context, { title: 'A task', id: 'task', claim: true });
  expect(existsSync(join(box.path, 'input')), "the user's hook ran for a claim").toBe(false);
  const line = context.warnings[0]?.split('\n').at(-1);
  // What is not this repository's own is never edited.
  expect(repo.read(path) === USERS_HOOK).toBe(HAS_CONFIG_HOOKS || line !== undefined);
  if (line)
    repo.write(
      path,
      USERS_HOOK.replace('cat', () => `${line}\ncat`),
    );
  await handoff.note(context, { task: 'task', text: 'Unpushed' });

  renameSync(repo.path, join(box.path, 'moved here'));
  const moved = new Place(box, join(box.path, 'moved here'), repo.env);
  const [before, after] = [moved.git('rev-parse', 'HEAD'), moved.commit()];
  moved.write('../veto', '');
  expect((await push(moved)).status).toBe(1);
  expect(moved.read('../input')).toBe(`refs/heads/main ${after} refs/heads/main ${before}\n`);
  rmSync(join(box.path, 'veto'));
  expect((await push(moved)).status).toBe(0);
  for (const ref of ['main', LEDGER]) expectSame(ref, remote, moved);
});

test.skipIf(HAS_CONFIG_HOOKS).each([
  ['a script in another language', '.git/hooks/pre-push', 'git handoff pre-push REMOTE'],
  ['lefthook', 'lefthook.yml', 'git-handoff.sh:'],
])('beside %s it edits nothing, and says what to add', async (_, path, advice) => {
  const { repo } = project();
  repo.write(path, '#!/usr/bin/env python3\n', 0o755);
  const context = await repo.connect();
  await handoff.init(context, { remote: 'origin' });
  expect(context.warnings).toEqual([expect.stringContaining(advice)]);
  expect(repo.read(path)).toBe('#!/usr/bin/env python3\n');
});

test.each([
  ['no section', 'pre-commit:\n  commands: {}'],
  ['an empty section', 'pre-push:\n'],
  ['commands', '\ufeffpre-push:\r\n    commands:\r\n        greet:\r\n            run: echo hello\r\n'],
  ['scripts in flow style', 'pre-push: {scripts: {mine.sh: {runner: sh}}}\n'],
])("the advice for a lefthook.yml with %s keeps the user's jobs, and repeats no key", async (_, text) => {
  const folder = sandbox().folder('project');
  folder.write('lefthook.yml', text);
  const [, line, step, ...section] = (await lefthookAdvice(folder.path, true)).split('\n');
  const followed = `${step.startsWith('replace') ? '' : `${text}\n`}${section.join('\n')}`;
  expect(yaml.parse(followed)['pre-push']).toMatchObject({
    ...yaml.parse(text)['pre-push'],
    scripts: { ...yaml.parse(text)['pre-push']?.scripts, 'git-handoff.sh': { use_stdin: true } },
  });
  folder.write('.lefthook/pre-push/git-handoff.sh', line);
  folder.write('lefthook.yml', followed);
  expect(await lefthookAdvice(folder.path, true)).toBeUndefined();
  folder.write('lefthook.yml', `${followed}\npre-push: {}\n`);
  expect(await lefthookAdvice(folder.path, true)).toContain('lefthook cannot read');
});

test('doctor judges the hook that git would run, in each worktree', async () => {
  const { repo } = project();
  await handoff.init(await repo.connect(), { remote: 'origin' });
  if (HAS_CONFIG_HOOKS) repo.git('config', '--remove-section', 'hook.git-handoff');
  const hook = repo.write('.git/hooks/pre-push', '#!/bin/sh\n# git handoff pre-push "$1"\n', 0o755);
  expect((await hookCheck(repo)).status, 'commented out').toBe('warn');
  repo.write('.git/hooks/pre-push', '#!/bin/sh\ngit handoff pre-push "$1"\n');
  chmodSync(hook, 0o644);
  expect((await hookCheck(repo)).status, 'not executable').toBe('warn');

  repo.write('.husky/pre-push', repo.read('.git/hooks/pre-push'));
  repo.commit();
  repo.write('.husky/_/pre-push', '#!/bin/sh\nexec sh .husky/pre-push "$@"\n', 0o755);
  repo.git('config', 'core.hooksPath', '.husky/_');
  expect((await hookCheck(repo)).status).toBe('ok');
  const linked = repo.worktree('linked');
  expect((await hookCheck(repo)).message).toContain(linked.path);
  const fixed = await hookCheck(linked, { fix: true });
  expect(fixed).toMatchObject(HAS_CONFIG_HOOKS ? { status: 'ok' } : { remedy: expect.stringContaining('npx husky') });
});

test('hooks that are turned off get a warning, and a comment that names lefthook is only a comment', async () => {
  const { repo } = project();
  repo.git('config', 'core.hooksPath', '/dev/null');
  await handoff.init(await repo.connect(), { remote: 'origin' });
  expect((await hookCheck(repo)).status).toBe(HAS_CONFIG_HOOKS ? 'ok' : 'warn');
  repo.git('config', '--unset', 'core.hooksPath');
  repo.write('.git/hooks/pre-push', '#!/bin/sh\n# We left lefthook\n', 0o755);
  expect((await hookCheck(repo, { fix: true })).status).toBe('ok');
});

test("beside pre-commit ours goes where it survives the next 'pre-commit install'", async () => {
  const { repo } = project();
  const generated = '#!/bin/sh\n# File generated by pre-commit\ntest ! -x "$0.legacy" || "$0.legacy" "$@"\n';
  repo.write('.git/hooks/pre-push', generated, 0o755);
  await handoff.init(await repo.connect(), { remote: 'origin' });
  expect(repo.read('.git/hooks/pre-push')).toBe(generated);
  expect((await push(repo, 'origin', `:${LEDGER}`)).stderr).toContain('would delete the ledger');
  expect((await hookCheck(repo)).status).toBe('ok');
});

test.runIf(isInstalled('git-lfs'))(
  'large files are pushed when Git LFS is taken up after our hook was made',
  async () => {
    const { remote, repo } = project();
    repo.git('lfs', 'install', '--skip-repo');
    await handoff.init(await repo.connect(), { remote: 'origin' });
    repo.git('lfs', 'track', '*.bin');
    repo.write('large.bin', 'Large');
    repo.commit();
    repo.git('push', '-q');
    expect(existsSync(join(remote.path, 'lfs', 'objects'))).toBe(true);
  },
);

test.runIf(isInstalled('git-lfs'))("Git LFS's own hook keeps its input, its veto and its installer", async () => {
  const { remote, repo } = project();
  repo.git('lfs', 'install');
  const original = repo.read('.git/hooks/pre-push');
  const context = await repo.connect();
  await handoff.init(context, { remote: 'origin' });
  repo.git('lfs', 'install');
  await handoff.add(context, { title: 'A task' });
  repo.git('lfs', 'track', '*.bin');
  repo.write('large.bin', 'Large');
  repo.commit();
  repo.git('push', '-q');
  expect(existsSync(join(remote.path, 'lfs', 'objects'))).toBe(true);
  expectSame(LEDGER, remote, repo);

  repo.write('lost.bin', 'Lost');
  repo.commit();
  for (const path of ['lost.bin', '.git/lfs/objects']) rmSync(join(repo.path, path), { recursive: true });
  expect((await repo.exec('git', ['push', '-q'])).status).toBe(1);
  expect(remote.git('rev-parse', 'main')).toBe(repo.git('rev-parse', 'main~1'));
  await handoff.uninstall(context);
  expect(repo.read('.git/hooks/pre-push')).toBe(original);
});
