import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { sharedStore, store } from '../../support/sandbox.js';

async function storeOf(tasks) {
  const repo = await store();
  const context = await repo.connect('claude');
  for (const [id, fields] of Object.entries(tasks)) await handoff.add(context, { id, title: `Do ${id}`, ...fields });
  const ready = async (as = context) => {
    const { tasks: found } = await handoff.ready(as);
    expect((await handoff.ready(as, { limit: 1 })).total).toBe(found.length);
    return found.map(({ id }) => id);
  };
  return { repo, context, ready };
}

const FAMILY = { gate: {}, epic: {}, part: { parent: 'epic' }, leaf: { parent: 'part' } };

test.each([
  ['was abandoned', (context) => handoff.abandon(context, { task: 'epic', reason: 'No' })],
  ['is blocked', (context) => handoff.block(context, { task: 'epic', reason: 'Later' })],
  ['waits for another task', (context) => handoff.edit(context, { task: 'epic', after: ['gate'] })],
  ['is put off until 2099-01-01', (context) => handoff.edit(context, { task: 'epic', deferUntil: '2099-01-01' })],
  [
    'is handed off',
    (context) => handoff.claim(context, { task: 'epic' }).then(() => handoff.yieldTask(context, { to: 'codex' })),
  ],
])('the parts of a task that %s are not offered, but can be claimed by name', async (why, act) => {
  const { context, ready } = await storeOf(FAMILY);
  expect(await ready()).toEqual(['gate', 'leaf']);
  await act(context);
  expect(await ready()).toEqual(['gate']);
  expect((await handoff.list(context, { parent: 'part' })).tasks).toMatchObject([
    { id: 'leaf', hold: `part of epic, which ${why}` },
  ]);
  expect(context.warnings.join().includes('part, leaf')).toBe(why === 'was abandoned');
  expect((await handoff.claim(context, { task: 'leaf' })).task.state).toBe('claimed');
});

test("a parent's dependency that waits for one of its parts does not hold that part back", async () => {
  const { context, ready } = await storeOf({ epic: {}, part: { parent: 'epic' }, audit: { after: ['part'] } });
  await handoff.edit(context, { task: 'epic', after: ['audit'] });
  expect(await ready()).toEqual(['part']);
});

test('a task is put off until its date, and linked to the one during which it was found', async () => {
  const { repo, ready } = await storeOf({ first: {} });
  const { task } = await repo.ok(
    'add',
    'Later',
    '--id',
    'later',
    '--defer-until',
    '2099-01-31',
    '--found-during',
    'first',
  );
  expect(task).toMatchObject({ deferredUntil: '2099-01-31T00:00:00.000Z', foundDuring: { id: 'first' }, after: [] });
  const then = await repo.connect('claude', { now: () => new Date('2099-01-31') });
  expect([await ready(), await ready(then)]).toEqual([['first'], ['first', 'later']]);
  await repo.fails(2, 'invalid-field', 'edit', 'later', '--defer-until', '2099-02-30');
  await repo.ok('edit', 'later', '--clear', 'defer-until');
  expect(await ready()).toEqual(['first', 'later']);
});

test('list says what each task waits for, filters, and searches all that was learnt', async () => {
  const { repo, context } = await storeOf({ one: { claim: true }, two: { after: ['one'] }, three: {}, four: {} });
  await handoff.yieldTask(context, { task: 'one', to: 'codex', context: { decisions: ['Use a "Café" TOKEN'] } });
  await handoff.abandon(context, { task: 'three', reason: 'The token expired' });
  await handoff.claim(context, { task: 'four' });
  await handoff.submit(context, { task: 'four', result: 'No token is needed' });
  const ids = async (request) => (await handoff.list(context, request)).tasks.map(({ id }) => id);
  expect((await repo.run('list')).stdout).toMatch(/two +P2 +open, after one/);
  expect([await ids({ agent: 'codex' }), await ids({ stage: 'queued' })]).toEqual([['one'], ['four']]);
  expect(await ids({ all: true, search: 'token' })).toEqual(['one', 'four', 'three']);
  expect((await handoff.list(context, { search: '"cafe\u0301" t' })).tasks).toMatchObject([
    { id: 'one', match: 'Use a "Café" TOKEN' },
  ]);
  expect((await repo.run('list', '--search', 'a \n"café" token')).stdout).toMatch(/^one /);
  expect((await repo.run('list', '--search', 'token')).stdout).toContain('1 more among the tasks that have ended');
  expect(await ids({ all: true, search: 'preconditions' })).toEqual([]);
});

test('status shows who holds what, where, and machines that join at once get different names', async () => {
  const { box, remote, a, b } = await sharedStore();
  const desk = a.worktree('desk');
  await handoff.add(await desk.connect('claude'), { id: 'near', title: 'Near', claim: true });
  await handoff.add(await b.connect('codex'), { id: 'far', title: 'Far', claim: true });
  await a.ok('sync');
  expect((await a.ok('status')).fleet).toMatchObject([
    { task: 'near', agent: 'claude', worktree: desk.path, branch: 'desk' },
    { task: 'far', agent: 'codex', machine: 'b', worktree: null, expired: false },
  ]);
  expect((await a.run('status')).stdout).toMatch(/far +codex on b +main +active/);
  const nameOf = async (name) =>
    (await handoff.init(await box.clone(remote.path, name, name).connect())).trustCommand.split('--name')[1];
  expect(await nameOf('c')).not.toBe(await nameOf('d'));
});

test('a required scan must cover the repositories that it names', async () => {
  const { repo } = await storeOf({});
  repo.box.repo('api');
  await repo.ok('add', 'Check', '--id', 'check', '--claim', '--require-scan', 'clear:.,../api');
  await repo.ok('scan', '--task', 'check', '--repo', '.');
  expect((await repo.fails(3, 'scan-incomplete', 'done')).data.repositories).toEqual(['../api']);
  await repo.ok('capture', '--required');
  expect((await repo.ok('done')).task.requires.repositories).toEqual(['.', '../api']);
});

test('show keeps within its bound, says what it left out, and is whole on request', async () => {
  const { repo, context } = await storeOf({ long: { body: 'line\n'.repeat(20_000) } });
  for (const number of [1, 2, 3, 4, 5])
    await handoff.note(context, { task: 'long', text: `Note ${number} ${'語'.repeat(9000)}` });
  const { bytes, stdout } = await repo.run('show', 'long');
  expect(bytes.length).toBeLessThanOrEqual(20_000);
  expect(stdout).toMatch(/more lines left out.*earlier notes left out.*Note 5.*show long --full\n$/s);
  expect([
    (await repo.run('show', 'long', '--full')).stdout.includes('left out'),
    (await repo.ok('show', 'long')).task.notes.length,
  ]).toEqual([false, 5]);
});
