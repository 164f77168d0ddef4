// Fails, and kills, a scenario's command at each of its steps in turn.
import { expect, test } from 'vitest';
import { DISPOSABLE } from './disk.js';
import { Judge } from './judge.js';
import { World } from './world.js';

/** By default, only the core scenarios are also struck where they read, or touch caches, locks, folders and scratch files. */
const EVERY_STEP = process.env.CRASH_SWEEP === 'all';

export function sweep(scenarios) {
  const world = new World();
  for (const scenario of scenarios) {
    test(`${scenario.title} survives a fault at each step`, { timeout: 900_000 }, async () => {
      const judge = await Judge.of(world, scenario);
      const everyStep = EVERY_STEP || scenario.core || scenario.changesNothingVisible;
      const faults = faultsAt(everyStep ? judge.steps : judge.steps.filter(isLasting));
      expect(faults).not.toEqual([]);
      const broken = [];
      for (const fault of faults) {
        const { step, effect, moment } = fault;
        await suffer(judge, fault).catch((error) => {
          error.message = `${effect} ${moment} step ${step}, ${judge.steps[step - 1].label}: ${error.message}`;
          broken.push(error);
        });
      }
      console.log(`${scenario.run}: ${judge.steps.length} steps, ${faults.length} faults, ${judge.seen.size} states`);
      if (broken.length > 0) throw new AggregateError(broken);
    });
  }
}

export function isLasting({ kind, label, scratch }) {
  return kind !== 'read' && !scratch && !DISPOSABLE.test(label) && !label.startsWith('mkdir');
}

async function suffer(judge, fault) {
  const result = await judge.run({ fault });
  expect(result.steps[fault.step - 1]?.struck, 'the fault struck').toBe(true);
  expect(result.signal).toBe(fault.effect === 'kill' ? 'SIGKILL' : null);
  await judge.check(result);
}

/** A kill before one step is also a kill after the last, and one in a scratch folder leaves nothing new. */
function faultsAt(steps) {
  const last = steps.findLast(({ kind, scratch }) => kind !== 'read' && !scratch);
  return steps.flatMap(({ step, kind, scratch }) => {
    if (kind === 'read') return { step, effect: 'fail', moment: 'before' };
    const moments = {
      fail: scratch ? ['before'] : { file: ['before'], write: ['during'], git: ['before', 'after'] }[kind],
      kill: scratch ? [] : ['before', kind === 'write' && 'during', step === last.step && 'after'].filter(Boolean),
    };
    return Object.entries(moments).flatMap(([effect, each]) => each.map((moment) => ({ step, effect, moment })));
  });
}
