import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { runMainJob } from '../support/main-job.js';
import { sandbox, store } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';

const LEDGER = 'refs/handoff/ledger';

describe('after the main job, across linked worktrees', () => {
  const box = sandbox(afterAll);
  let repo;
  let second;
  let index;

  beforeAll(async () => {
    repo = box.repo('a project');
    second = repo.worktree('second');
    second.commit('Only on this branch');
    index = repo.read('.git/index');
    await runMainJob(repo, second);
  });

  test("the user's own index, files and branches are as they were", () => {
    expect(repo.read('.git/index')).toBe(index);
    expect(repo.git('status', '--porcelain', '--ignored')).toBe('');
    expect(repo.git('log', '--branches', '--topo-order', '--format=%s')).toBe('Only on this branch\nStart');
  });

  test('stock git and ssh-keygen accept every signature', async () => {
    const signers = repo.write('../signers', `${repo.git('show', `${LEDGER}:allowed_signers`)}\n`);
    const commits = repo.git('rev-list', LEDGER).split('\n');
    const verified = await repo.exec('git', [
      '-c',
      `gpg.ssh.allowedSignersFile=${signers}`,
      'verify-commit',
      ...commits,
    ]);
    expect(verified.status).toBe(0);
    const principals = [...verified.stderr.matchAll(/Good "git" signature for (\S+)/g)].map(([, name]) => name);
    expect(principals).toHaveLength(8);

    const paths = repo.git('ls-tree', '-r', '--name-only', LEDGER).match(/^.*[0-9a-f]{64}\.json$/gm);
    expect(paths).toHaveLength(8);
    for (const path of paths) {
      const { payload, signature } = JSON.parse(repo.git('show', `${LEDGER}:${path}`));
      const flags = ['-f', signers, '-I', principals[0], '-n', 'git-handoff', '-s', repo.write('../sig', signature)];
      const { status } = await repo.exec('ssh-keygen', ['-Y', 'verify', ...flags], { input: JSON.stringify(payload) });
      expect(status, path).toBe(0);
    }
  });

  test('git fsck passes, and git log shows the reports', async () => {
    expect(await repo.exec('git', ['fsck', '--strict', '--no-dangling'])).toMatchObject({ status: 0, stderr: '' });
    const [failed, passed] = (await repo.ok('show', 'login')).task.evidence;
    const log = second.git('log', '--notes=handoff');
    expect(log).toMatch(new RegExp(`login .* exit 0 .*${passed.sha256}.*${passed.envelope}.* dirty`));
    expect(log).toMatch(new RegExp(`login .* exit 1 .*${failed.sha256}.*${failed.envelope}.* clean`));
  });

  test('all reads the same without the cache, the branch and unreachable objects', async () => {
    const read = async () => {
      const context = await repo.connect();
      const { task } = await handoff.show(context, { task: 'login' });
      const reports = await Promise.all(task.evidence.map(({ sha256 }) => handoff.cat(context, { sha256 })));
      return { task, reports, log: await handoff.log(context), verified: await handoff.verify(context) };
    };
    const before = await read();
    const head = second.git('rev-parse', 'HEAD');
    rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true });
    repo.git('worktree', 'remove', '--force', second.path);
    repo.git('branch', '-D', 'second');
    repo.git('reflog', 'expire', '--expire=now', '--all');
    repo.git('gc', '--prune=now');
    expect(() => repo.git('cat-file', '-e', head)).toThrow();
    expect(await read()).toEqual(before);
  });
});

test('no output, file body, path, host name, session, memory or environment value reaches the ledger', async () => {
  const repo = await store();
  const work = repo.worktree('work').withEnv({ SETTING: 'private-value' });
  const claude = await work.connect('claude', { session: 'private-session' });
  work.write('show.sh', 'echo "$SETTING" "$PWD" # private-body\n');
  handoff.writeMemory(claude, { name: 'setup', text: 'private-memory' });
  await handoff.add(claude, { title: 'Look around', id: 'look', claim: true });
  const { report } = await handoff.capture(claude, { command: ['sh', join(work.path, 'show.sh')] });
  await handoff.capture(claude, { file: join(work.path, 'show.sh') });
  await handoff.scan(claude, { task: 'look' });
  await handoff.yieldTask(claude, { next: 'Go on', carry: true });
  expect(String((await handoff.cat(claude, report)).content)).toBe(`private-value ${work.path}\n`);

  const everything = repo.git('log', '--patch', '--format=fuller', LEDGER);
  expect(everything).toContain('show.sh');
  expect(everything).not.toMatch(/private-(value|session|body|memory)/);
  expect(everything).not.toContain(repo.box.path);
  expect(everything.split(/[\s"@<>]/)).not.toContain(hostname());
});

test('an agent that stopped without ever making a task is recovered', async () => {
  const work = (await store()).worktree('work');
  work.write('half-done', '1');
  const { task, missing } = await work.ok('recover', '--from', 'claude', '--source-stopped');
  expect(missing).toContain('what the work was for');
  await work.fails(3, 'handoff-degraded', 'resume', '--as', 'codex');
  expect((await work.ok('inbox', '--as', 'codex')).tasks).toMatchObject([{ id: task.id }]);
  expect((await work.ok('inspect')).handoff.needs).toEqual(['degraded']);
  const resumed = await work.ok('resume', '--as', 'codex', '--acknowledge-degraded');
  expect(resumed.task).toMatchObject({ id: task.id, claim: { agent: 'codex' } });
  expect(resumed.brief).toContain('> half-done');
});

test('each remaining verb takes its flags, and gives a reply that fits its schema', async () => {
  const { repo } = await claimedTask();
  const claude = repo.withEnv({ GIT_HANDOFF_AGENT: 'claude' });
  const taskAfter = async (...args) => (await claude.ok(...args)).task;
  expect(await taskAfter('edit', '--title', 'New', '--expect-revision', '1')).toMatchObject({ title: 'New' });
  await claude.fails(3, 'wrong-generation', 'renew', '--generation', '2');
  const { expiresAt } = (await taskAfter('renew', '--ttl', '3d')).claim;
  expect(Math.round((Date.parse(expiresAt) - Date.now()) / 86_400_000)).toBe(3);
  expect((await taskAfter('yield', '--to', 'pi')).handoff.to).toBe('pi');
  expect((await taskAfter('redirect', '--to', 'codex')).handoff.to).toBe('codex');
  expect((await taskAfter('close')).state).toBe('open');
  expect((await taskAfter('abandon', 'login', '--reason', 'No use')).state).toBe('abandoned');
  expect((await taskAfter('reopen', 'login')).state).toBe('open');
  await handoff.claim(await repo.connect('claude'), { task: 'login' });
  expect((await claude.ok('release', '--operation', 'once')).receipt.operation).toBe('once');
  expect((await claude.ok('log', 'login', '--type', 'abandon')).entries).toMatchObject([{ reason: 'No use' }]);
});
