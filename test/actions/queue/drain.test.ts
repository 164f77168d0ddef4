import { expect, test } from 'vitest';
import { claimReady } from '../../../lib/actions/queue/claim-ready.js';
import { importTasks } from '../../../lib/importing/import.js';
import * as handoff from '../../../lib/index.js';
import { store } from '../../support/sandbox.js';

const WORKERS = Array.from({ length: 8 }, (_, index) => `worker-${index}`);

/** `waitsFor` maps each task to its dependencies. Those that come last are the most urgent, to tempt the pick. */
async function storeWith(waitsFor) {
  const repo = await store();
  const lines = [...waitsFor].map(([id, after], index) => {
    const dependencies = after.map((target) => ({ depends_on_id: target, type: 'blocks' }));
    return JSON.stringify({ id, title: id, priority: 4 - Math.floor((5 * index) / waitsFor.size), dependencies });
  });
  await importTasks(await repo.connect(), { from: 'beads', content: lines.join('\n') });
  return repo;
}

test('8 workers drain a graph of 200 tasks: each is granted once, and none before its dependencies', async () => {
  const waitsFor = new Map();
  for (let index = 0; index < 200; index++) {
    const before = index < 12 ? [] : [index - 12, (index * 7) % (index - 5), Math.floor(index / 3)];
    waitsFor.set(
      `t${index}`,
      before.map((other) => `t${other}`),
    );
  }
  const repo = await storeWith(waitsFor);
  const [granted, finished, busy] = [new Map(), new Map(), new Set()];
  const drained = new AbortController();

  const work = async (agent) => {
    const context = await repo.connect(agent);
    while (!drained.signal.aborted) {
      const { task, receipt } = await claimReady(context, { waitMs: Infinity, signal: drained.signal });
      expect(granted.has(task.id), task.id).toBe(false);
      granted.set(task.id, receipt.sequence);
      busy.add(agent);
      finished.set(task.id, (await handoff.done(context, { task: task.id })).receipt.sequence);
      if (finished.size === waitsFor.size) drained.abort();
    }
  };
  const stop = (error) => {
    drained.abort();
    if (error.code !== 'nothing-ready') throw error;
  };
  await Promise.all(WORKERS.map((agent) => work(agent).catch(stop)));

  expect([granted.size, finished.size, busy.size]).toEqual([200, 200, 8]);
  for (const [id, after] of waitsFor) {
    for (const other of after) expect(granted.get(id), `${id} after ${other}`).toBeGreaterThan(finished.get(other));
  }
  const { entries } = await handoff.log(await repo.connect(), { types: ['claim'], limit: 0 });
  expect(entries).toHaveLength(200);
});

test('8 processes race to pick 20 tasks, and each is granted once', async () => {
  const waitsFor = new Map(Array.from({ length: 20 }, (_, index) => [`t${index}`, []]));
  const repo = await storeWith(waitsFor);
  const granted = [];
  const work = async (agent) => {
    for (;;) {
      const { status, data, error } = await repo.json('claim', '--ready', '--as', agent);
      if (status !== 0) return [status, error.code];
      granted.push(data.task.id);
    }
  };
  expect(await Promise.all(WORKERS.map(work))).toEqual(WORKERS.map(() => [3, 'nothing-ready']));
  expect(granted.sort()).toEqual([...waitsFor.keys()].sort());
});
