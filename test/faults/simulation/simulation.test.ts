import { expect, test } from 'vitest';
import { RELEASES } from '../../support/released.js';
import { playWorlds } from './jobs.js';
import { Tally } from './tally.js';

async function play(seeds, operations) {
  const results = [];
  await playWorlds(
    seeds.map((seed) => ({ seed, operations, reads: 20 })),
    2,
    (result) => results.push(result),
  );
  for (const { seed, failure } of results) expect(failure, `seed ${seed}, ${operations} operations`).toBeUndefined();
  return results;
}

test('the invariants hold in worlds with faults, and most notes succeed', async () => {
  const tally = new Tally();
  // One world for each release, and one with this program alone.
  const seeds = Array.from({ length: Math.max(2, RELEASES.length + 1) }, (_, index) => index + 1);
  for (const { counts } of await play(seeds, 150)) tally.add(counts);
  for (const commit of RELEASES)
    expect(tally.counts['other events']).toHaveProperty(`a clone runs the release ${commit}`);
  expect(Object.keys(tally.counts.faults).length).toBeGreaterThan(5);
  const notes = tally.verbs().find(({ verb }) => verb === 'note');
  expect(notes.succeeded).toBeGreaterThan(notes.total / 2);
});

test('a seed decides every move and its outcome', async () => {
  const [one, other] = await play([3, 3], 60);
  expect(one.story.length).toBeGreaterThan(60);
  expect(other.story).toEqual(one.story);
});
