import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { sandbox } from '../support/sandbox.js';
import { expectSame, LEDGER, notesAt, sharedTask, syncAll, taskAt } from '../support/sharing.js';

test('a fresh clone reads at once, and writes after an admin runs the command that it printed', async () => {
  const box = sandbox();
  const remote = box.bare();
  const a = box.repo('a', 'machine-a');
  a.git('remote', 'add', 'origin', remote.path);
  a.git('push', '-q', 'origin', 'main');
  const ca = await a.connect();
  const { store } = await handoff.init(ca);
  await handoff.add(ca, { title: 'A task', id: 'task' });
  expect(remote.refs()).not.toContain('handoff');
  const { stdout } = await a.run('init', '--remote', 'origin');
  expect(stdout).toMatch(/set handoff.remote to origin.*pre-push hook.*Whoever can read 'origin' can read/s);
  expect(await a.ok('init')).toMatchObject({ outcome: 'unchanged', changes: [] });
  expect(a.read('.git/config')).not.toMatch(/push =/);

  const b = box.clone(remote.path, 'b', 'machine-b');
  await b.fails(3, 'unexpected-store', 'init', '--expect', '0'.repeat(12));
  const { outcome, trustCommand } = await b.ok('init', '--expect', store.slice(0, 12));
  expect(outcome).toBe('joined');
  const cb = await b.connect();
  expect(await handoff.verify(cb)).toMatchObject({ valid: true, store });
  expect(trustCommand, 'the first machine has the plain name').toMatch(/--name Tester-\w{6}$/);
  expect((await b.rejects('untrusted-key', () => handoff.claim(cb, { task: 'task' }))).hint).toContain(trustCommand);
  expect((await a.exec('sh', ['-c', trustCommand])).status).toBe(0);
  expect((await handoff.claim(cb, { task: 'task' })).receipt.provisional).toBe(false);
});

test('a remote that cannot be reached is not taken for empty', async () => {
  const repo = sandbox().repo();
  repo.git('remote', 'add', 'origin', join(repo.box.path, 'gone'));
  const context = await repo.connect();
  await repo.rejects('remote-unreachable', () => handoff.init(context));
  await repo.rejects('unknown-remote', () => handoff.init(context, { remote: 'upstream' }));
  expect((await handoff.init(context, { local: true })).outcome).toBe('created');
});

test('two stores never merge, but one can be adopted', async () => {
  const { box, remote, ca } = await sharedTask();
  const c = box.clone(remote.path, 'c', 'machine-b');
  const cc = await c.connect();
  await handoff.init(cc, { local: true });
  await handoff.add(cc, { title: 'Begun alone', id: 'alone' });
  await handoff.note(cc, { task: 'alone', text: 'Keep this' });
  const old = c.git('rev-parse', LEDGER);

  expect((await c.rejects('other-store', () => handoff.init(cc, { remote: 'origin' }))).hint).toContain('--adopt');
  expect((await handoff.init(cc, { adopt: true })).outcome).toBe('adopted');
  await handoff.sync(ca);
  expect(await notesAt(ca, 'alone')).toEqual(['Keep this']);
  expect(c.git('for-each-ref', '--points-at', old)).toContain('refs/handoff-local/kept/');
});

test('a refounded store has the tasks and none of the history, and other clones must name it', async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  await handoff.note(ca, { task: 'task', text: 'Never meant to be shared' });
  await syncAll(ca, cb);
  for (const flags of [{ local: true }, { offline: true }, { remote: 'other' }])
    await b.rejects('usage', () => handoff.init(cb, { refound: true, ...flags }));
  const { store } = await handoff.init(cb, { refound: true });
  expect(remote.git('log', '--all', '--patch')).not.toContain('Never meant');

  expect((await a.rejects('other-store', () => handoff.sync(ca, { repair: true }))).hint).toContain(
    `--expect ${store}`,
  );
  await a.rejects('other-store', () => handoff.init(ca, { adopt: true }));
  expect(await handoff.init(ca, { expect: store })).toMatchObject({ outcome: 'joined', trusted: false });
  expect(await taskAt(ca)).toMatchObject({ state: 'open', notes: [] });
  expectSame(LEDGER, remote, a, b);
});

test('the home can move to another remote', async () => {
  const { box, a, ca } = await sharedTask();
  const next = box.bare('next.git');
  a.git('remote', 'add', 'next', next.path);
  await handoff.init(ca, { remote: 'next' });
  await handoff.claim(ca, { task: 'task' });
  expectSame(LEDGER, next, a);
  expect(a.git('config', '--get-all', 'remote.origin.fetch')).not.toContain('handoff');
  const before = next.refs();
  const { checks } = await handoff.doctor(ca, { probe: true });
  expect(checks.filter(({ name }) => name === 'probe').map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  expect(next.refs()).toBe(before);
});
