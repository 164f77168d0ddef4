import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listMemory, readMemory, writeMemory } from '../../lib/agents/memory.js';
import { store } from '../support/sandbox.js';

test('its owner lists, reads, corrects and forgets entries, from any worktree, and git holds none', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  const stored = () => [repo.refs(), repo.git('count-objects'), repo.git('status', '--porcelain')];
  const before = stored();
  await repo.ok('memory', 'write', 'tests', 'Use the container', '--as', 'claude');
  await other.ok('memory', 'write', 'tests', '-', '--as', 'claude', { input: '\ufeffNo container\r\nis needed\r\n' });
  expect((await repo.run('memory', 'read', 'tests', '--as', 'claude')).stdout).toBe('No container\nis needed\n');
  expect((await repo.ok('memory', 'list', '--as', 'claude')).entries).toMatchObject([{ name: 'tests', bytes: 23 }]);

  const folder = join(repo.path, '.git/handoff/memory');
  for (const name of readdirSync(folder, { recursive: true }))
    expect(statSync(join(folder, name)).mode & 0o077).toBe(0);
  expect(stored()).toEqual(before);

  await repo.fails(3, 'memory-not-found', 'memory', 'forget', 'tests', '--as', 'codex');
  await repo.ok('memory', 'forget', 'tests', '--as', 'claude');
  await repo.fails(3, 'memory-not-found', 'memory', 'read', 'tests', '--as', 'claude');
});

test("no name reaches another's library, and a bad entry leaves the old one", async () => {
  const repo = await store();
  const claude = await repo.connect('claude');
  writeMemory(claude, { name: 'plan', text: 'Mine' });
  for (const agent of ['Claude', '../claude', '.']) expect(listMemory({ ...claude, agent }).entries).toEqual([]);
  for (const name of ['../plan', 'a/b', 'Plan', '', 'x'.repeat(101)])
    await repo.rejects('invalid-field', async () => readMemory(claude, { name }));
  await repo.rejects('invalid-field', async () => writeMemory(claude, { name: 'plan', text: ' ' }));
  await repo.rejects('too-large', async () => writeMemory(claude, { name: 'plan', text: 'x'.repeat(256 * 1024 + 1) }));
  expect(readMemory(claude, { name: 'plan' }).text).toBe('Mine');
});
