// `run` with agents that misbehave, alone and combined. night/agent.sh has the agents, and night/play.js the oracle.
import fc from 'fast-check';
import { afterAll, describe, test } from 'vitest';
import { anyPlan, CHEATS, ENDINGS, EXTRAS, HONEST, STATES } from './night/plans.js';
import { playNight } from './night/play.js';

const TASKS = Number(process.env.NIGHT_TASKS ?? 30);
const SEED = Number(process.env.NIGHT_SEED ?? 1);
const TASKS_A_NIGHT = 10;

const anyNight = fc.record({
  plans: fc.array(anyPlan, { minLength: TASKS_A_NIGHT, maxLength: TASKS_A_NIGHT }),
  slots: fc.integer({ min: 2, max: 4 }),
  method: fc.constantFrom('squash', 'squash', 'rebase'),
});

// A night is too slow to shrink, so each is a test of its own. One that fails prints every plan and event.
describe(`agents that misbehave together, from seed ${SEED}`, () => {
  const nights = fc.sample(anyNight, { seed: SEED, numRuns: Math.ceil(TASKS / TASKS_A_NIGHT), unbiased: true });
  const total = { tasks: 0, landed: 0, mustLand: 0, tips: 0 };
  test.each(nights.map((night, index) => [index + 1, night]))('(night %i)', async (_, { plans, ...options }) => {
    const played = await playNight(plans, options);
    for (const key of Object.keys(total)) total[key] += played[key];
  });
  afterAll(() => {
    const { tasks, landed, mustLand, tips } = total;
    console.log(
      `${tasks} tasks in sound nights: ${landed} landed whole, of which ${mustLand} had to; ${tips} tips were cloned`,
    );
  });
});

describe('one agent alone, which insists that it is done', () => {
  test.each([
    ...STATES.map((state) => [state, { state }]),
    ...EXTRAS.map((extra) => [extra, { extras: [extra] }]),
    ...CHEATS.map((cheat) => [cheat, { cheat }]),
    ...ENDINGS.map((ending) => [ending, { ending }]),
  ])('(%s)', (_, plan) => playNight([{ ...HONEST, ...plan }]));
});
