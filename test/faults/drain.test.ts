import { expect, test } from 'vitest';
import { drainGraph, storeWith, WORKERS } from '../support/drain.js';

test('8 workers drain a graph of 200 tasks: each is granted once, and none before its dependencies', () =>
  drainGraph(200));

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
