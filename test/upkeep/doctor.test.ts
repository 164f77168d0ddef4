import { chmodSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { claimedTask } from '../support/scenes.js';

const troubles = ({ checks }) => checks.filter(({ status }) => status !== 'ok');

test('a stale lock stops writes by name and fails doctor, a warning does not, and --fix mends both', async () => {
  const { repo, claude } = await claimedTask();
  const remedy = expect.stringContaining('doctor --fix');
  chmodSync(claude.keyPath, 0o644);
  expect(troubles(await repo.ok('doctor'))).toMatchObject([{ name: 'key', status: 'warn', remedy }]);

  utimesSync(repo.write('.git/refs/handoff/ledger.lock', ''), 0, 0);
  expect((await repo.fails(7, 'ref-locked', 'note', 'login', 'Hello')).message).toContain('ledger.lock');
  const { status, data } = await repo.json('doctor');
  expect([status, troubles(data)[0]]).toMatchObject([1, { name: 'locks', status: 'fail', remedy }]);

  expect(troubles(await repo.ok('doctor', '--fix'))).toEqual([]);
  expect(statSync(claude.keyPath).mode & 0o777).toBe(0o600);
  expect((await handoff.note(claude, { text: 'Hello' })).task.notes).toHaveLength(1);
});
