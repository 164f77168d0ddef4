// What is spent by agents that do not end by themselves.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GRACE_MS } from '../../lib/dispatcher/decide.js';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { goalProject, PLAN, replying } from '../support/goals.js';
import { eventually, isAlive } from '../support/processes.js';

test('an agent that passes its share is stopped, and a person is asked', { timeout: GRACE_MS + 120_000 }, async () => {
  const p = await fleet({ one: {} });
  p.agent(
    'bot',
    `if test $N = 1; then touch red; echo 'Cost: $1' >&2; else touch half; echo 'Cost: $3' >&2; pause never; fi`,
  );
  const { needsHuman } = await p.run({ maxTaskCostUsd: 3 });
  const { attempts, task } = await handoff.show(p.person, { task: 'one' });
  expect([needsHuman, isAlive(await p.paused('one'))]).toEqual([['one'], false]);
  expect(attempts).toMatchObject([{ outcome: 'failed' }, { outcome: 'out-of-budget', costUsd: 3 }]);
  expect(task.block.reason).toMatch(/^It has cost \$4\.00.*Should it go on\? Attempt 1 fell short/);
});

test('what a planner reports before and after `plan` is killed counts once for the goal', async () => {
  const p = await goalProject({ 'planner.2': `echo 'Cost: $0.50' >&2; ${replying(PLAN)}` });
  const { path } = p.bot.folder;
  p.bot.script({
    'planner.1': `report() { echo 'Cost: $2' >&2; : > ${path}/said; exit 1; }
trap report TERM; echo 'Cost: $1' >&2; touch ${path}/began; while :; do sleep 0.05; done`,
  });
  const words = ['plan', 'A cart', '--id', 'cart', '--agent', 'bot'];
  const { child } = p.repo.run(...words);
  await eventually(() => existsSync(join(path, 'began'))).toBe(true);
  child.kill('SIGKILL');
  await once(child, 'exit');
  // The watchdog now ends the agent, which reports as it goes.
  await eventually(() => existsSync(join(path, 'said'))).toBe(true);
  expect((await p.repo.ok(...words)).task.goal.costUsd).toBe(2.5);
});
