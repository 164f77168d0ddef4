// Workers that take tasks from one queue at the same time.
import { expect } from 'vitest';
import { claimReady } from '../../lib/actions/queue/claim-ready.js';
import { importTasks } from '../../lib/importing/import.js';
import * as handoff from '../../lib/index.js';
import { store } from './sandbox.js';

export const WORKERS = Array.from({ length: 8 }, (_, index) => `worker-${index}`);

/** `waitsFor` maps each task to its dependencies. Those that come last are the most urgent, to tempt the pick. */
export async function storeWith(waitsFor) {
  const repo = await store();
  const lines = [...waitsFor].map(([id, after], index) => {
    const dependencies = after.map((target) => ({ depends_on_id: target, type: 'blocks' }));
    return JSON.stringify({ id, title: id, priority: 4 - Math.floor((5 * index) / waitsFor.size), dependencies });
  });
  await importTasks(await repo.connect(), { from: 'beads', content: lines.join('\n') });
  return repo;
}

/** Each task must be granted once, and none before its dependencies. */
export async function drainGraph(size) {
  const waitsFor = new Map();
  for (let index = 0; index < size; index++) {
    const before = index < 12 ? [] : [index - 12, (index * 7) % (index - 5), Math.floor(index / 3)];
    waitsFor.set(
      `t${index}`,
      before.map((other) => `t${other}`),
    );
  }
  const repo = await storeWith(waitsFor);
  const [granted, finished, busy] = [new Map(), new Map(), new Set()];
  const drained = new AbortController();
  let allAreBusy;
  const everyoneBusy = new Promise((resolve) => {
    allAreBusy = resolve;
    drained.signal.addEventListener('abort', resolve);
  });

  const work = async (agent) => {
    const context = await repo.connect(agent);
    while (!drained.signal.aborted) {
      const { task, receipt } = await claimReady(context, { waitMs: Infinity, signal: drained.signal });
      expect(granted.has(task.id), task.id).toBe(false);
      granted.set(task.id, receipt.sequence);
      busy.add(agent);
      // Each worker keeps its first task until all have one, so that none is left out by chance.
      if (busy.size === WORKERS.length) allAreBusy();
      await everyoneBusy;
      finished.set(task.id, (await handoff.done(context, { task: task.id })).receipt.sequence);
      if (finished.size === waitsFor.size) drained.abort();
    }
  };
  const stop = (error) => {
    drained.abort();
    if (error.code !== 'nothing-ready') throw error;
  };
  await Promise.all(WORKERS.map((agent) => work(agent).catch(stop)));

  expect([granted.size, finished.size, busy.size]).toEqual([size, size, 8]);
  for (const [id, after] of waitsFor) {
    for (const other of after) expect(granted.get(id), `${id} after ${other}`).toBeGreaterThan(finished.get(other));
  }
  const { entries } = await handoff.log(await repo.connect(), { types: ['claim'], limit: 0 });
  expect(entries).toHaveLength(size);
}
