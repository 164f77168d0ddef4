import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { store } from '../../support/sandbox.js';
import { claimedTask } from '../../support/scenes.js';

const task = 'login';

test('an edit changes only what it names, and can insist on a revision', async () => {
  const { repo, codex } = await claimedTask({ body: 'Details', labels: ['auth'] });
  const edited = await handoff.edit(codex, { task, priority: 0, expectRevision: 1 });
  expect(edited.task).toMatchObject({ priority: 0, revision: 2, body: 'Details', labels: ['auth'], state: 'claimed' });
  await repo.rejects('revision-changed', () => handoff.edit(codex, { task, title: 'Late', expectRevision: 1 }));
});

test('a task is named by its id or a unique prefix, or left out where only one can be meant', async () => {
  const { repo, claude, codex } = await claimedTask();
  await handoff.add(codex, { title: 'Log out', id: 'logout' });
  expect((await handoff.show(codex, { task: 'logo' })).task.id).toBe('logout');
  expect((await handoff.note(claude, { text: 'Mine' })).task).toMatchObject({ id: task, notes: [{ text: 'Mine' }] });
  await repo.rejects('ambiguous-task', () => handoff.show(codex, { task: 'log' }));
  await repo.rejects('task-not-found', () => handoff.show(codex, { task: 'signup' }));
  await repo.rejects('task-exists', () => handoff.add(codex, { title: 'Again', id: task }));
  await repo.rejects('nothing-held', () => handoff.release(codex));
  await handoff.claim(claude, { task: 'logout' });
  await repo.rejects('ambiguous-task', () => handoff.release(claude));
});

test('ids that differ only by case stay distinct, as no path holds them', async () => {
  const repo = await store();
  const context = await repo.connect();
  for (const id of ['Parser', 'parser']) await handoff.add(context, { title: `About ${id}`, id });
  for (const id of ['Parser', 'parser'])
    expect((await handoff.show(context, { task: id })).task.title).toBe(`About ${id}`);
  expect(`${repo.git('ls-tree', '-r', '--name-only', 'refs/handoff/ledger')}${repo.refs()}`).not.toMatch(/parser/i);
});

test('a repeated operation returns its first receipt, however the task has moved on', async () => {
  const { repo, claude, codex } = await claimedTask();
  const request = { task, reason: 'Lunch', operation: 'op-1' };
  const { receipt } = await handoff.release(claude, request);
  expect(receipt).toMatchObject({ operation: 'op-1', sequence: 3, replayed: false });
  // The id is scoped to the agent.
  await handoff.claim(codex, { task, operation: 'op-1' });

  const before = repo.refs();
  rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true });
  expect((await handoff.release(claude, request)).receipt).toEqual({ ...receipt, replayed: true });
  expect(repo.refs()).toBe(before);
  await repo.rejects('operation-reused', () => handoff.release(claude, { ...request, reason: 'Dinner' }));
  await repo.rejects('operation-reused', () => handoff.renew(claude, request));
});

test('a repeated capture does not run its command, and a repeated yield or resume makes nothing new', async () => {
  const { repo, claude, codex } = await claimedTask();
  const ran = join(repo.box.path, 'ran');
  const writes = [
    () => handoff.capture(claude, { command: ['touch', '../ran'], operation: 'capture' }),
    () => handoff.yieldTask(claude, { next: 'Go on', operation: 'yield' }),
    () => handoff.resume(codex, { operation: 'resume' }),
  ];
  const receipts = [];
  for (const write of writes) receipts.push((await write()).receipt);
  rmSync(ran);
  const before = repo.refs();
  for (const [index, write] of writes.entries())
    expect((await write()).receipt).toEqual({ ...receipts[index], replayed: true });
  expect(existsSync(ran)).toBe(false);
  expect(repo.refs()).toBe(before);
});
