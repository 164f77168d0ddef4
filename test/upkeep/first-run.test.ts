import { expect, test } from 'vitest';
import { isInstalled } from '../support/processes.js';
import { sandbox, sharedStore } from '../support/sandbox.js';

const PACKAGE = '{"scripts": {"test": "true"}}';
const POLICY = '[handoff]\n\trequire = npm test\n\tsetup = npm install --no-package-lock';

test.runIf(process.platform === 'linux' && isInstalled('script'))(
  'at a terminal, init shows what it found, and only a yes commits the policy, alone',
  async () => {
    const repo = sandbox().repo();
    repo.write('package.json', PACKAGE);
    repo.commit();
    repo.git('config', 'handoff.runner.bot.command', 'true');
    repo.write('staged', '');
    repo.git('add', 'staged');
    const start = repo.git('rev-parse', 'main');
    const answer = (input) => repo.exec('script', ['-qec', 'git handoff init', '/dev/null'], { input });

    expect((await answer('n\n')).stdout).toMatch(/Tests +npm test[\s\S]*Agents +bot[\s\S]*Sandbox[\s\S]*Remote +none/);
    expect(repo.git('rev-parse', 'main')).toBe(start);
    expect((await answer('y\n')).stdout).toMatch(/Next: git handoff plan/);
    expect(repo.git('diff', '--name-only', start, 'main')).toBe('.handoffconfig');
    expect([repo.git('show', 'main:.handoffconfig'), repo.git('status', '--short')]).toEqual([POLICY, 'A  staged']);
  },
);

test("in a shared store the policy is pushed without the user's unpushed commits, and a write says that it is not shared", async () => {
  const { a, remote } = await sharedStore();
  a.write('package.json', PACKAGE);
  a.commit();
  a.git('push', '-q', '--no-verify', 'origin', 'main');
  a.write('private', '');
  a.commit();
  expect((await a.ok('init', '--yes')).policyCommit).toBe(remote.git('rev-parse', 'main'));
  expect(remote.git('ls-tree', '--name-only', 'main')).toBe('.handoffconfig\nREADME.md\npackage.json');
  expect((await a.run('add', 'Fix the login')).stdout).toBe(
    "Added 'fix-login'.\nOther clones will see this after 'git handoff sync'.\nNext: git handoff run\n",
  );
});

test('a policy that only the other side has gets no rival, and no run starts without it', async () => {
  const { a, remote } = await sharedStore();
  a.write('package.json', PACKAGE);
  a.commit();
  a.git('push', '-q', '--no-verify', 'origin', 'main');
  const start = remote.git('rev-parse', 'main');
  a.write('.handoffconfig', '[handoff]\n\tprotect = secret\n');
  a.commit();
  a.git('switch', '-q', '--detach', start);
  const { stdout, stderr } = await a.run('init', '--yes');
  expect(stdout).toMatch(/Tests +\.handoffconfig is unpushed, .*: git push origin main/);
  expect(stderr).toContain('your own main has 1 commit that origin/main lacks');
  a.git('config', 'handoff.runner.bot.command', 'true');
  await a.ok('add', 'One');
  await a.fails(3, 'unpushed-policy', 'run', '--no-sandbox');
  expect(remote.git('rev-parse', 'main')).toBe(start);

  const local = sandbox().repo();
  local.write('package.json', PACKAGE);
  local.commit();
  local.write('.handoffconfig', POLICY);
  local.commit();
  local.git('update-ref', 'refs/remotes/origin/main', 'main');
  local.git('reset', '-q', '--hard', 'HEAD~');
  expect(await local.ok('init', '--yes')).toMatchObject({ firstRun: { policy: 'unpulled' }, policyCommit: null });
  local.git('config', 'handoff.runner.bot.command', 'true');
  await local.fails(2, 'usage', 'run', '--push', '--no-sandbox');
  expect((await local.run('run', '--no-sandbox')).stderr).toContain('origin/main has a newer .handoffconfig');
});

test('where main is protected, init gives the command that brings the policy by pull request', async () => {
  const { a, remote } = await sharedStore();
  a.write('package.json', PACKAGE);
  a.commit();
  a.git('push', '-q', '--no-verify', 'origin', 'main');
  remote.write('hooks/update', '#!/bin/sh\ntest $1 != refs/heads/main\n', 0o755);
  const { hint } = await a.fails(3, 'target-refused', 'init', '--yes');
  await a.exec('sh', ['-c', /'(git push .*?)'/.exec(hint)[1]]);
  expect(remote.git('show', 'handoff-policy:.handoffconfig')).toBe(POLICY);
});

test('an unpushed change of the policy stops a run, but a branch that is only behind one does not', async () => {
  const { a, remote } = await sharedStore();
  const publish = (policy) => {
    a.write('.handoffconfig', `[handoff]\n\t${policy}\n`);
    a.commit();
    a.git('push', '-q', '--no-verify', 'origin', 'main');
  };
  publish('require = true');
  publish('require = echo');
  a.git('config', 'handoff.runner.bot.command', 'true');
  await a.ok('add', 'One');
  a.git('reset', '-q', '--hard', 'HEAD~');
  a.write('private', '');
  a.commit();
  expect((await a.ok('run', '--dry-run', '--no-sandbox')).plan.order).toHaveLength(1);

  a.write('.handoffconfig', '[handoff]\n\trequire = true\n\tprotect = ci/\n');
  a.commit();
  const start = remote.git('rev-parse', 'main');
  await a.fails(3, 'unpushed-policy', 'run', '--no-sandbox');
  expect(remote.git('rev-parse', 'main')).toBe(start);
});

test.skipIf(isInstalled('mix'))('init says so if the tool of the tests that it found is missing', async () => {
  const repo = sandbox().repo();
  repo.write('mix.exs', '');
  repo.commit();
  expect((await repo.run('init', '--yes')).stderr).toContain("'mix' is not installed");
});
