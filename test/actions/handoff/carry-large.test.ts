// Carrying work in large repositories. test/faults/carry-limit.test.ts has the files past the limit.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { holding } from '../../support/privacy.js';
import { sharedStore } from '../../support/sandbox.js';

const carry = (context) => handoff.yieldTask(context, { task: 'task', carry: true });

test('work travels between blobless sparse clones, with a sparse index or a full one', async () => {
  const { box, a, remote } = await sharedStore();
  remote.git('config', 'uploadpack.allowFilter', 'true');
  const publish = (text) => {
    for (const name of ['in/edited', 'in/other', 'out/file']) a.write(name, `${name} ${text}\n`);
    a.commit();
    a.git('push', '-q', '--no-verify');
  };
  const partialClone = async (name, flag) => {
    const clone = box.clone(`file://${remote.path}`, name, 'machine-a', '--filter=blob:none', '--sparse');
    clone.git('sparse-checkout', 'set', flag, 'in');
    await handoff.init(await clone.connect());
    return clone;
  };
  publish('old');
  const receiver = await partialClone('receiver', '--no-sparse-index');
  publish('new');
  const sender = await partialClone('sender', '--sparse-index');
  // The receiver now has the sender's commit, but none of its files.
  receiver.git('fetch', '-q');
  sender.write('in/edited', 'unfinished\n');
  expect((await carry(await holding(sender))).carried.paths).toEqual(['in/edited']);

  const next = await receiver.connect('next');
  await handoff.sync(next);
  expect((await handoff.resume(next, { task: 'task', apply: true })).handoff.needs).toEqual([]);
  expect(['in/edited', 'in/other'].map((name) => receiver.read(name))).toEqual(['unfinished\n', 'in/other new\n']);
  expect(existsSync(join(receiver.path, 'out'))).toBe(false);
  const absent = sender.git('rev-list', '--objects', '--missing=print', 'HEAD');
  expect(absent).toContain(`?${a.git('rev-parse', 'HEAD:out/file')}`);
});
