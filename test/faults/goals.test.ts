// Planning and checking a goal, through bad replies, interruptions and a second machine.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { finding, goalProject, PLAN, replying, SMALL_PLAN } from '../support/goals.js';
import { eventually } from '../support/processes.js';
import { PROGRAM } from '../support/sandbox.js';

const COMMAND = `${process.execPath} ${PROGRAM}`;
const verdictsOf = ({ goal }) => goal.checks.map(({ verdict }) => verdict);

test('a reply that is malformed, cyclic, oversized or holds a secret writes nothing', async () => {
  const p = await goalProject({});
  const value = 'the-value-of-a-variable-7f3a9c';
  const token = ['ghp', 'aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5'].join('_');
  const person = await p.repo.withEnv({ DEPLOY_TOKEN: value }).connect('person');
  const withTasks = (...tasks) => replying({ ...PLAN, tasks });
  for (const [planner, cause] of [
    ['echo I would add a cart.', /does not end in a JSON block/],
    [`echo '{"title": "A",}'`, /not valid JSON/],
    [withTasks({ id: '../up', title: 'Up' }), /'tasks\.0\.id' must start with a letter/],
    [withTasks({ id: 'a', title: '  ' }), /'tasks\.0\.title' must not be empty/],
    [withTasks({ id: 'a', title: 'A', after: ['b'] }, { id: 'b', title: 'B', after: ['a'] }), /a -> b -> a/],
    [withTasks(...Array.from({ length: 101 }, (_, id) => ({ id: `t${id}`, title: 'T' }))), /more than 100/],
    [replying({ ...PLAN, context: 'x'.repeat(600_000) }), /over the limit of 256 KiB/],
    [replying({ ...PLAN, acceptance: [`Log in with ${token}`] }), /acceptance.* looks as if it holds/],
    [replying({ ...PLAN, context: `Use ${value}` }), /secret variable/],
  ]) {
    p.bot.script({ planner });
    const { message } = await p.repo.rejects('bad-plan', () => handoff.plan(person, { goal: 'A cart', agent: 'bot' }));
    expect(message).toMatch(cause);
    expect([token, value].filter((secret) => message.includes(secret))).toEqual([]);
  }
  expect(p.bot.prompts('planner')).toHaveLength(18);
  expect(p.repo.git('worktree', 'list')).not.toContain('plan');
});

test('a usage limit, Ctrl-C and a question lose neither the words nor the cost', async () => {
  const p = await goalProject({
    'planner.1': 'echo "Cost: \\$1.00" >&2; exit 75',
    'planner.2': 'sleep 600',
    'planner.3': 'echo "Question: In which currency?"; echo "- euros"',
    'planner.4': `echo "Cost: \\$0.50" >&2; echo spoilt > README.md; ${replying(PLAN)}`,
  });
  const text = 'Let people buy things.\nTake cards only.';
  const { hint } = await p.repo.fails(7, 'planning-stopped', 'plan', '--file', '-', '--id', 'cart', { input: text });
  const again = /git handoff (plan --file .*)/.exec(hint)[1].split(' ');
  const running = p.repo.run(...again);
  await eventually(() => p.bot.prompts('planner').length).toBe(2);
  running.child.kill('SIGINT');
  expect((await running).stderr).toContain(again.join(' '));

  const asked = await p.repo.json(...again);
  expect(asked).toMatchObject({ status: 1, data: { tasks: [], question: 'In which currency?\n- euros' } });
  expect((await p.repo.run('review', 'cart')).stdout).toMatch(/In which currency.*plan cart --revise/s);
  expect((await p.repo.run('summary')).stdout).toContain('its planner has a question');
  expect((await p.repo.fails(3, 'no-question', 'answer', 'cart', 'Euros')).hint).toContain('plan cart --revise');
  await p.repo.fails(3, 'not-proposed', 'review', 'cart', '--approve');
  const { tasks, task } = await p.repo.ok('plan', 'cart', '--revise', 'Euros');
  expect([tasks, task.goal.costUsd]).toEqual([['basket', 'total'], 1.5]);
  expect(p.bot.prompts('planner')[3]).toMatch(/Take cards only.*In which currency.*> Euros/s);
  expect(p.repo.git('status', '--short')).toBe('');
  expect(readdirSync(join(p.repo.path, '.git/handoff/plan/drafts'))).toEqual([]);
  expect((await p.repo.ok('review', 'cart')).proposal.tasks).toHaveLength(2);
});

test('at a terminal a plan is revised and accepted on the spot', async () => {
  const p = await goalProject({ 'planner.1': replying(PLAN), 'planner.2': replying(SMALL_PLAN) });
  const typed = [
    ['decide later: ', 'r'],
    ['What should change? ', 'Only the basket\rAnd no more'],
    ['decide later: ', 'a'],
  ];
  const child = spawn('script', ['-qec', `${COMMAND} plan 'A cart' --id cart`, '/dev/null'], {
    cwd: p.repo.path,
    env: p.repo.env,
  });
  let screen = '';
  let answeredAt = 0;
  child.stdout.on('data', (chunk) => {
    screen += chunk;
    if (!typed[0] || !screen.includes(typed[0][0], answeredAt)) return;
    answeredAt = screen.length;
    child.stdin.write(`${typed.shift()[1]}\r`);
  });
  const status = await new Promise((resolve) => child.on('close', resolve));
  expect(status, screen).toBe(0);
  expect(screen).toMatch(/No breaking change.*An empty cart totals 0.*└─ total.*git handoff run cart/s);
  expect(await p.ready()).toEqual(['basket']);
  expect(p.bot.prompts('planner')[1]).toMatch(/Only the basket\n.*And no more/);
});

test('a check that lists no gap, but doubts or asks, does not meet the goal', async () => {
  const p = await goalProject({
    planner: replying(SMALL_PLAN),
    'validator.1': replying({ gaps: [], untested: ['the total'] }),
    'validator.2': `echo 'Question: Which login?'; echo '{"gaps": []}'`,
  });
  await p.plan({ yes: true });
  await p.run();
  expect(await p.task('cart')).toMatchObject({
    state: 'blocked',
    block: { reason: expect.stringContaining('Which login?') },
  });
});

test('gaps become tasks for two rounds, and then a person has it go on or takes it as it is', async () => {
  const p = await goalProject({ planner: replying(SMALL_PLAN), validator: finding('Mend it') });
  await p.plan({ yes: true });
  expect((await p.run({ dryRun: true })).plan).toMatchObject({
    order: [{ task: 'basket' }],
    checks: [{ goal: 'cart', agent: 'bot' }],
  });
  await p.repo.rejects('not-proposed', () => handoff.approve(p.person, { task: 'cart' }));
  expect(await p.run()).toMatchObject({ landed: ['basket', 'mend-it', 'mend-it-2'], needsHuman: ['cart'] });
  const asked = await p.task('cart');
  expect(asked.block.reason).toMatch(/still has 1 gap.*Mend it.*review cart --approve/s);
  expect((await p.repo.run('cat', asked.goal.checks[2].report)).stdout).toContain('I ran the product.');
  expect((await p.repo.run('status')).stdout).toContain('3 of 3 tasks done, 1 gap found, waits for a person');

  p.bot.script({ validator: 'exit 1' });
  await handoff.answer(p.person, { task: 'cart', text: 'Try with a guest' });
  expect(await p.run()).toMatchObject({ landed: [], needsHuman: ['cart'] });
  expect(p.bot.prompts('validator')[3]).toContain('Try with a guest');
  const agent = await p.repo.connect('claude', { isAgent: true });
  await p.repo.rejects('person-only', () => handoff.approve(agent, { task: 'cart' }));
  const { task } = await handoff.approve(p.person, { task: 'cart' });
  expect([task.state, ...verdictsOf(task)]).toEqual(['done', 'gaps', 'gaps', 'gaps', 'unclear', 'unclear', 'accepted']);
  expect(await handoff.verify(p.person)).toMatchObject({ valid: true });
});

test('one machine checks a goal, and its verdict is void if a task was added meanwhile', async () => {
  const waits = `while ! test -e "$(dirname "$0")/go"; do sleep 0.1; done\n${finding()}`;
  const p = await goalProject({ planner: replying(PLAN), validator: waits }, { shared: true });
  await p.plan({ yes: true });
  await handoff.abandon(p.person, { task: 'total', reason: 'Not this year' });
  const running = p.run();
  await eventually(() => p.bot.prompts('validator').length).toBe(1);
  p.b.git('pull', '-q');
  const other = await p.b.connect('person');
  expect((await p.run({}, other)).waiting).toMatchObject([{ task: 'cart', why: 'elsewhere' }]);
  await handoff.add(other, { title: 'One more', id: 'more', parent: 'cart' });
  await handoff.sync(other);
  p.bot.script({ go: '' });

  expect((await running).landed).toEqual(['basket', 'more']);
  const goal = await p.task('cart');
  expect([goal.state, verdictsOf(goal), goal.goal.checks[0].commit]).toEqual(['done', ['met'], p.tip()]);
  expect(p.bot.prompts('validator')).toEqual(Array(2).fill(expect.stringContaining('Add the total (Not this year)')));
});

test('a cap on cost holds the check back, and a worker can only propose more work', async () => {
  const worker = `${COMMAND} add 'An idea' --id idea; echo x > x; echo "Cost: \\$2.00" >&2`;
  const p = await goalProject({ planner: replying(SMALL_PLAN), worker, validator: finding() });
  await p.plan({ yes: true });
  expect(await p.run({ maxCostUsd: 2 })).toMatchObject({
    landed: ['basket'],
    needsHuman: ['idea'],
    stopped: { code: 'max-cost' },
  });
  expect(existsSync(join(p.bot.folder.path, 'started.validator.1'))).toBe(false);
  expect(await p.ready()).toEqual([]);
  await p.run();
  expect([(await p.task('cart')).state, (await p.task('idea')).stage]).toEqual(['done', 'proposed']);
});
