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
