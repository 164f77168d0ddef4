import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { httpRemote } from '../support/http-remote.js';
import { sharedTask } from '../support/sharing.js';

const CLAIM = ['claim', 'task', '--operation', 'op'];

async function overHttp() {
  const { remote, a, b } = await sharedTask();
  return { remote, a, b, server: await httpRemote(remote, [a, b]) };
}

async function outcomes(clone, operation) {
  const before = clone.refs();
  const { operations } = await handoff.reconcile(await clone.connect(), { operation });
  expect(clone.refs()).toBe(before);
  return operations.map(({ outcome, receipt }) => [outcome, receipt?.operation]);
}

test('a push that landed is found, and repeating it makes no second claim', async () => {
  const { a, server } = await overHttp();
  server.loseReply();
  const error = await a.fails(7, 'outcome-unknown', ...CLAIM);
  expect(error).toMatchObject({ hint: 'run: git handoff reconcile op', data: { operation: 'op' } });

  server.goDown();
  expect(await a.json('reconcile')).toMatchObject({ status: 7, data: { operations: [{ outcome: 'unknown' }] } });
  server.recover();
  expect(await outcomes(a)).toEqual([['happened', 'op']]);
  expect(await a.ok(...CLAIM)).toMatchObject({ task: { claim: { generation: 1 } }, receipt: { replayed: true } });
  await handoff.sync(await a.connect());
  expect(await outcomes(a)).toEqual([]);
  expect(await outcomes(a, 'op')).toEqual([['happened', 'op']]);
});

test('a push that did not land is unknown until the remote moves past its base', async () => {
  const { remote, a, b, server } = await overHttp();
  server.loseRequest();
  await a.fails(7, 'outcome-unknown', ...CLAIM);
  const before = remote.refs();
  expect(await outcomes(a, 'op')).toEqual([['unknown', undefined]]);
  expect(remote.refs()).toBe(before);

  await handoff.claim(await b.connect('codex'), { task: 'task' });
  expect(await outcomes(a, 'op')).toEqual([['did-not-happen', undefined]]);
  await server.deliverLate();
  await handoff.sync(await a.connect());
  expect(await outcomes(a)).toEqual([]);
  expect(await outcomes(a, 'op')).toEqual([['did-not-happen', undefined]]);
  expect((await handoff.show(await a.connect(), { task: 'task' })).task.claim.agent).toBe('codex');
});

test('a push that arrives late was never reported as lost', async () => {
  const { a, server } = await overHttp();
  server.loseRequest();
  await a.fails(7, 'outcome-unknown', ...CLAIM);
  expect(await outcomes(a)).toEqual([['unknown', undefined]]);
  await server.deliverLate();
  expect(await outcomes(a)).toEqual([['happened', 'op']]);
});

test('running the command again settles a push that did not land', async () => {
  const { a, server } = await overHttp();
  server.loseRequest();
  await a.fails(7, 'outcome-unknown', ...CLAIM);
  expect((await a.ok(...CLAIM)).task.claim.generation).toBe(1);
  expect(await outcomes(a, 'op')).toEqual([['happened', 'op']]);
});

test('a push that arrives twice is not taken for a lost race', async () => {
  const { a, server } = await overHttp();
  server.repeatRequest();
  expect(await a.ok('claim', 'task')).toMatchObject({
    task: { claim: { generation: 1 } },
    receipt: { replayed: false },
  });
});

test('a stalled remote is given up on, and holds up no read or local write', async () => {
  const { a, server } = await overHttp();
  a.git('config', 'handoff.timeout', '0.3');
  server.stall();
  const context = await a.connect();
  const error = await a.rejects('remote-unreachable', () => handoff.claim(context, { task: 'task' }));
  expect(error.hint).toContain('--offline');
  await handoff.note(context, { task: 'task', text: 'Written meanwhile' });
  expect((await handoff.status(context)).sharing.unpushed).toBe(1);
});

test('a refounding whose reply is lost can be judged, and then finished', async () => {
  const { remote, a, server } = await overHttp();
  const context = await a.connect();
  await handoff.claim(context, { task: 'task' });
  await handoff.capture(context, { task: 'task', command: ['git', 'version'] });
  await handoff.sync(context);
  server.loseReply();
  await a.rejects('outcome-unknown', () => handoff.init(context, { refound: true, operation: 'op' }));
  expect(await outcomes(a)).toEqual([['happened', undefined]]);
  const landed = remote.git('rev-parse', 'refs/handoff/ledger');

  expect((await handoff.init(context, { refound: true })).outcome).toBe('refounded');
  expect(a.git('rev-parse', 'refs/handoff/ledger')).toBe(landed);
  expect(remote.refs()).not.toMatch(/reports|notes/);
  expect(await outcomes(a)).toEqual([]);
});
