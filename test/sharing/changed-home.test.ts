// The home remote's name comes to mean a fork, which has the code and not the store.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { sharedTask, taskAt } from '../support/sharing.js';

async function forked() {
  const shared = await sharedTask();
  const fork = shared.box.bare('fork.git');
  return { ...shared, fork };
}

async function expectRefused({ a, fork }) {
  const context = await a.connect();
  await a.rejects('remote-changed', () => handoff.sync(context, { repair: true }));
  await a.rejects('remote-changed', () => handoff.init(context));
  const error = await a.rejects('remote-changed', () => handoff.claim(context, { task: 'task' }));
  expect(fork.refs()).toBe('');
  return error;
}

test('after a rename nothing goes to the fork, and the hint leads back to the one board', async () => {
  const scene = await forked();
  const { a, cb, fork } = scene;
  a.git('remote', 'rename', 'origin', 'upstream');
  a.git('remote', 'add', 'origin', fork.path);
  // A clone that an earlier version set up has no record of the address.
  rmSync(`${a.path}/.git/handoff/home-address`);
  const { checks } = await handoff.doctor(await a.connect(), { fix: true });
  expect(checks).toContainEqual(expect.objectContaining({ name: 'remote', status: 'fail' }));
  expect((await expectRefused(scene)).hint).toContain('run: git handoff init --remote upstream');

  const context = await a.connect('claude');
  await handoff.init(context, { remote: 'upstream' });
  await handoff.claim(context, { task: 'task' });
  await handoff.sync(cb);
  expect((await taskAt(cb)).claim.agent).toBe('claude');
});

test('a new URL or push URL without the store is refused, until init names it as the home', async () => {
  const scene = await forked();
  const { a, remote, fork } = scene;
  a.git('config', 'remote.origin.pushurl', fork.path);
  await expectRefused(scene);
  a.git('config', '--unset', 'remote.origin.pushurl');
  a.git('remote', 'set-url', 'origin', fork.path);
  expect((await expectRefused(scene)).message).toContain(remote.path);

  const context = await a.connect();
  await handoff.init(context, { remote: 'origin' });
  expect(context.warnings).toEqual([expect.stringContaining('old place')]);
  expect((await handoff.claim(await a.connect(), { task: 'task' })).receipt.provisional).toBe(false);
});
