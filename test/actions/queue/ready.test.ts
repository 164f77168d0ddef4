import { expect, test } from 'vitest';
import { claimReady } from '../../../lib/actions/queue/claim-ready.js';
import { ready } from '../../../lib/actions/queue/ready.js';
import * as handoff from '../../../lib/index.js';
import { sharedStore, store } from '../../support/sandbox.js';

const HOUR = 3_600_000;
const later = (ms) => ({ now: () => new Date(Date.now() + ms) });
const readyIds = async (context, request) => (await ready(context, request)).tasks.map(({ id }) => id);

async function storeWith(tasks) {
  const repo = await store();
  const context = await repo.connect();
  for (const [id, fields] of Object.entries(tasks)) await handoff.add(context, { title: id, id, ...fields });
  return { repo, context };
}

test('open tasks, expired claims and handoffs share one order: priority, then age', async () => {
  const { repo, context } = await storeWith({
    old: { labels: ['web'] },
    expired: { claim: true, ttlMs: HOUR, labels: ['web', 'api'] },
    mine: { claim: true },
    theirs: { claim: true },
    held: { claim: true },
    stuck: {},
    young: {},
    urgent: { priority: 0 },
    behind: { priority: 0, after: ['held'], claim: true, ttlMs: HOUR },
  });
  await handoff.yieldTask(context, { task: 'mine', to: 'codex' });
  await handoff.yieldTask(context, { task: 'theirs', to: 'pi' });
  await handoff.block(context, { task: 'stuck', reason: 'No access' });

  const codex = await repo.connect('codex', later(2 * HOUR));
  expect(await readyIds(codex)).toEqual(['urgent', 'old', 'expired', 'mine', 'young']);
  expect(await ready(codex, { limit: 2 })).toMatchObject({ tasks: { length: 2 }, total: 5, sharing: null });
  expect(await ready(codex, { labels: ['web'], limit: 1 })).toMatchObject({ tasks: [{ id: 'old' }], total: 2 });
  expect(await readyIds(codex, { labels: ['web', 'api'], limit: 0 })).toEqual(['expired']);
  expect(await readyIds(context)).toEqual(['urgent', 'old', 'young']);
});

test('done waits for dependencies and children, and says what it unblocked', async () => {
  const { repo, context } = await storeWith({ epic: { claim: true }, a: { parent: 'epic' }, b: { after: ['a'] } });
  const { data } = await repo.rejects('unfinished-dependency', () => handoff.done(context, { task: 'epic' }));
  expect(data.unfinished).toEqual(['a']);
  expect((await claimReady(context)).task.id).toBe('a');
  expect((await handoff.done(context, { task: 'a' })).unblocked.map(({ id }) => id)).toEqual(['b', 'epic']);
  expect(await readyIds(context)).toEqual(['b']);
});

test('a cycle is refused with its path', async () => {
  const { repo, context } = await storeWith({ a: {}, b: { after: ['a'] }, c: { after: ['b'] } });
  const cycleOf = async (action) => (await repo.rejects('cycle', action)).data.cycle;
  expect(await cycleOf(() => handoff.edit(context, { task: 'a', after: ['c'] }))).toEqual(['a', 'c', 'b', 'a']);
  expect(await cycleOf(() => handoff.edit(context, { task: 'a', after: ['a'] }))).toEqual(['a', 'a']);
  expect(await cycleOf(() => handoff.edit(context, { task: 'a', parent: 'a' }))).toEqual(['a', 'a']);
  expect(await cycleOf(() => handoff.edit(context, { task: 'b', parent: 'a' }))).toEqual(['b', 'a', 'b']);
  const child = { title: 'd', id: 'd', parent: 'a', after: ['b'] };
  expect(await cycleOf(() => handoff.add(context, child))).toEqual(['d', 'b', 'a', 'd']);
});

test('when two clones each add half of a cycle, the later half is set aside with the path', async () => {
  const { a, b } = await sharedStore();
  const [here, there] = [await a.connect(), await b.connect()];
  for (const id of ['x', 'y']) await handoff.add(here, { title: id, id });
  expect((await ready(here)).sharing).toMatchObject({ remote: 'origin', unpushed: 2, lastSync: expect.any(String) });
  for (const context of [here, there]) await handoff.sync(context);
  await handoff.edit(here, { task: 'x', after: ['y'] });
  await handoff.edit(there, { task: 'y', after: ['x'] });
  for (const context of [here, there, here]) await handoff.sync(context);
  expect(there.warnings.join()).toContain('y -> x -> y');
  for (const context of [here, there]) {
    expect((await handoff.show(context, { task: 'y' })).task.setAside[0].setAside).toContain('y -> x -> y');
    expect(await readyIds(context)).toEqual(['y']);
  }
  // Each clone picks at the remote's tip, whatever it last saw.
  expect((await claimReady(here)).task.id).toBe('y');
  expect(await readyIds(there)).toEqual(['y']);
  await expect(claimReady(there)).rejects.toMatchObject({ code: 'nothing-ready' });
});

test('the task of a holder that vanished is ready again after its expiry', async () => {
  const { repo, context } = await storeWith({ a: {} });
  await claimReady(context, { ttlMs: HOUR });
  const early = await repo.connect('codex');
  const { data } = await repo.rejects('nothing-ready', () => claimReady(early));
  expect(data).toEqual({ unfinished: 1, passedOver: [] });
  const { task } = await claimReady(await repo.connect('codex', later(2 * HOUR)));
  expect(task.claim).toMatchObject({ agent: 'codex', generation: 2 });
  await repo.rejects('claim-lost', () => handoff.done(context, { task: 'a' }));
});

test('a handoff is resumed, and a repeated operation picks nothing more', async () => {
  const { repo, context } = await storeWith({ a: { claim: true }, b: {}, c: {} });
  await handoff.yieldTask(context, { next: 'Handle the empty case' });
  const codex = await repo.connect('codex');
  for (const [operation, id] of [
    ['first', 'a'],
    ['second', 'b'],
  ]) {
    const { task, receipt, brief } = await claimReady(codex, { operation });
    expect([task.id, brief?.includes('Handle the empty case')]).toEqual([id, id === 'a']);
    const again = await claimReady(codex, { operation, waitMs: 5 });
    expect(again.receipt).toEqual({ ...receipt, replayed: true });
    expect(again.brief === undefined).toBe(brief === undefined);
  }
  expect((await handoff.show(codex, { task: 'a' })).task.handoff.status).toBe('resumed');
  expect(await readyIds(codex)).toEqual(['c']);
});

test.each([
  ['handoff-drifted', (repo) => void repo.write('README.md', 'Changed\n')],
  ['handoff-stale', () => later(25 * HOUR)],
  ['evidence-corrupt', (repo) => void corruptReports(repo)],
])('a handoff that resume would refuse is passed over: %s', async (code, spoil) => {
  const { repo, context } = await storeWith({ a: { claim: true }, b: {} });
  await handoff.capture(context, { command: ['git', '--version'] });
  await handoff.yieldTask(context, {});
  const codex = await repo.connect('codex', spoil(repo));
  expect((await claimReady(codex)).task.id).toBe('b');
  expect(codex.warnings).toEqual([expect.stringContaining("passed over a handoff: cannot resume 'a'")]);
  const { data } = await repo.rejects('nothing-ready', () => claimReady(codex));
  expect(data.passedOver).toEqual([{ task: 'a', code }]);
});

function corruptReports(repo) {
  const options = { env: { ...repo.env, GIT_INDEX_FILE: `${repo.box.path}/index` } };
  const path = repo.git('ls-tree', '-r', '--name-only', 'refs/handoff/reports');
  const blob = repo.git('hash-object', '-w', '--stdin', { input: 'other bytes' });
  repo.git('update-index', '--add', '--cacheinfo', `100644,${blob},${path}`, options);
  repo.git(
    'update-ref',
    'refs/handoff/reports',
    repo.git('commit-tree', '-m', 'Damage', repo.git('write-tree', options)),
  );
}

test('a worker waits for work with its label', async () => {
  const { repo, context } = await storeWith({ drifted: { claim: true, labels: ['web'] }, other: {} });
  await handoff.yieldTask(context, {});
  repo.write('README.md', 'Changed\n');
  // The warning shows that the worker has looked once, and found nothing.
  let added;
  const warn = () => {
    added = handoff.add(context, { title: 'New', id: 'new', labels: ['web'] });
  };
  const reply = await claimReady(await repo.connect('codex', { warn }), { labels: ['web'], waitMs: Infinity });
  expect(reply.task.uid).toBe((await added).task.uid);
  await repo.rejects('nothing-ready', () => claimReady(context, { labels: ['api'], waitMs: 1 }));
  await repo.rejects('nothing-ready', () =>
    claimReady(context, { labels: ['api'], waitMs: Infinity, signal: AbortSignal.abort() }),
  );
});

test('list filters by state and label, and searches names, titles, bodies and notes', async () => {
  const { context } = await storeWith({
    a: { title: 'Café' },
    b: { body: 'CAFÉ', labels: ['web'] },
    c: {},
    d: { claim: true },
  });
  await handoff.note(context, { task: 'c', text: 'cafe\u0301' });
  await handoff.abandon(context, { task: 'a', reason: 'Closed' });
  const listed = async (request) => (await handoff.list(context, request)).tasks.map(({ id }) => id);
  expect(await listed({ search: 'café' })).toEqual(['b', 'c']);
  expect(await listed({ search: 'café', all: true })).toEqual(['b', 'c', 'a']);
  expect(await listed({ labels: ['web'] })).toEqual(['b']);
  expect(await listed({ states: ['claimed', 'abandoned'] })).toEqual(['d', 'a']);
  expect(await handoff.list(context, { limit: 1 })).toMatchObject({ tasks: { length: 1 }, total: 3 });
});
