import { afterAll, beforeAll, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { joinStore, sandbox } from '../support/sandbox.js';
import { expectSame, LEDGER, problemsAt, syncAll } from '../support/sharing.js';

const box = sandbox(afterAll);
const clones = [];
let remote;

beforeAll(async () => {
  remote = box.bare();
  const admin = box.repo('clone-0', 'machine-0');
  admin.git('remote', 'add', 'origin', remote.path);
  admin.git('push', '-q', 'origin', 'main');
  const context = await admin.connect();
  await handoff.init(context, { remote: 'origin' });
  clones.push(admin);
  for (let index = 1; index < 8; index++) clones.push(await joinStore(admin, `clone-${index}`));
  const names = ['wanted', ...Array.from({ length: 80 }, (_, index) => `task-${index}`)];
  for (const id of names) await handoff.add(context, { title: id, id });
  await handoff.sync(context);
});

test('of 8 clones that race for one task, exactly one exits 0', async () => {
  const replies = await Promise.all(clones.map((clone) => clone.json('claim', 'wanted')));
  expect(replies.map(({ status }) => status).sort()).toEqual([0, 3, 3, 3, 3, 3, 3, 3]);
});

test('8 clones each claim 10 different tasks at once', { timeout: 900_000 }, async () => {
  const contexts = await Promise.all(clones.map((clone, index) => clone.connect(`agent-${index}`)));
  await Promise.all(
    contexts.map(async (context, index) => {
      for (let each = 0; each < 10; each++) await handoff.claim(context, { task: `task-${10 * index + each}` });
    }),
  );
  await syncAll(...contexts);
  expectSame(LEDGER, remote, ...clones);
  const { tasks } = await handoff.list(contexts[0], { limit: 0 });
  const holders = Object.fromEntries(tasks.map(({ id, claim }) => [id, claim?.agent]));
  for (let index = 0; index < 80; index++) expect(holders[`task-${index}`]).toBe(`agent-${Math.floor(index / 10)}`);
  expect(await problemsAt(contexts[0])).toEqual([]);
});
