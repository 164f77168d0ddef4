// Kills the planning, the acceptance and the check of a goal at their steps, and runs each again.
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { attempt } from './attempt.js';
import { GOALS } from './scenarios/goals.js';
import { isLasting } from './sweep.js';
import { World } from './world.js';

const world = new World();

/** Such as `working: done open (gaps)`: how the goal stands, the state of each task, and the verdict of each check. */
async function stateOfGoal() {
  const context = await world.connect();
  if (world.remote) await handoff.sync(context);
  const { tasks } = await handoff.list(context, { all: true });
  const planned = tasks.filter(({ id }) => !['held', 'bystander'].includes(id));
  if (planned.length === 0) return 'none';
  const { task, proposal } = await handoff.readProposal(context, { task: 'cart' });
  expect(planned).toHaveLength(proposal.tasks.length + 1);
  expect(task.goal.acceptance).toHaveLength(1);
  const states = proposal.tasks.map(({ state, stage }) => (stage === 'proposed' ? stage : state));
  const verdicts = task.goal.checks.map(({ verdict }) => verdict);
  return `${task.goal.standing}: ${states.join(' ')}${verdicts.length > 0 ? ` (${verdicts.join(' ')})` : ''}`;
}

async function expectWholeSteps(scenario, step) {
  world.reset();
  await attempt(world, scenario, { fault: { step, effect: 'kill', moment: 'before' } });
  const left = await stateOfGoal();
  const index = scenario.states.findIndex((state) => state === left || state.test?.(left));
  expect(index, left).not.toBe(-1);
  const again = await attempt(world, scenario);
  expect([undefined, scenario.refusesRepeat], again.output).toContain(again.error?.code);
  expect(await stateOfGoal(), again.output).toBe(scenario.states.at(-1));
  expect(await handoff.verify(await world.connect())).toMatchObject({ valid: true });
  expect(world.repo.git('worktree', 'list')).not.toMatch(/checks\.plan|cart-review/);
  return index;
}

for (const scenario of GOALS) {
  test(`${scenario.run} takes whole steps, wherever it is killed`, { timeout: 1_800_000 }, async () => {
    await world.arrange(scenario);
    world.reset();
    const { steps, output, acknowledged } = await attempt(world, scenario);
    expect(acknowledged, output).toBe(true);
    const stride = process.env.CRASH_SWEEP === 'all' ? 1 : scenario.stride;
    const lasting = steps.filter(isLasting);
    const struck = lasting.filter((_, index) => (lasting.length - 1 - index) % stride === 0);
    const seen = new Set();
    const broken = [];
    for (const { step, label } of struck) {
      await expectWholeSteps(scenario, step).then(
        (index) => seen.add(index),
        (error) => broken.push(Object.assign(error, { message: `before ${label}: ${error.message}` })),
      );
    }
    console.log(`${scenario.run}: ${lasting.length} steps, ${struck.length} kills, ${seen.size} states`);
    if (broken.length > 0) throw new AggregateError(broken);
    expect(seen.size).toBeGreaterThan(1);
  });
}
