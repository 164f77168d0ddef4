// Planning, accepting and checking a goal. Each starts an agent or takes several writes, so it is judged by the goal's state.
import * as handoff from '../../../../lib/index.js';
import { finding, PLAN, replying, SMALL_PLAN, scriptedAgent } from '../../../support/goals.js';

/** The validator finds one gap until the file of the task that mends it is on the target. */
const VALIDATOR = `if test -e mend.txt; then\n${finding()}else\n${finding('Mend')}fi\n`;

function withAgent({ box, repo }, plan = PLAN) {
  scriptedAgent(box.folder('bot'), [repo], { planner: replying(plan), validator: VALIDATOR });
}

async function proposed(world) {
  withAgent(world);
  await handoff.plan(await world.repo.connect('person'), { goal: 'Shop', id: 'cart', agent: 'bot' });
}

async function landed(world) {
  const { repo } = world;
  withAgent(world, SMALL_PLAN);
  repo.write('.handoffconfig', '[handoff]\n\trequire = true\n');
  repo.commit('Add a policy');
  const context = await repo.connect('person');
  await handoff.plan(context, { goal: 'Shop', id: 'cart', agent: 'bot', yes: true });
  await handoff.run(context, { agents: ['bot'], tasks: ['basket'] });
}

/**
 * `states` are all that a kill may leave, and the last is what a repeat must leave. `stride` is how many steps lie between
 * two kills, unless CRASH_SWEEP is `all`.
 */
export const GOALS = [
  {
    run: 'plan Shop --id cart --agent bot --yes',
    arrange: (world) => withAgent(world),
    states: ['none', 'proposed: proposed proposed', 'working: open open'],
    refusesRepeat: 'task-exists',
    stride: 3,
  },
  {
    run: 'review cart --approve',
    arrange: proposed,
    shared: true,
    states: ['proposed: proposed proposed', 'working: open open'],
    stride: 2,
  },
  {
    run: 'run cart --agent bot',
    arrange: landed,
    states: [
      /^(due|checking): done$/,
      /^working: done \w+ \(gaps\)$/,
      /^(due|checking): done done \(gaps\)$/,
      'done: done done (gaps met)',
    ],
    stride: 9,
  },
];
