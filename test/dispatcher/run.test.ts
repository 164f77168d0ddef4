import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';
import { REQUIRE } from '../support/landing.js';
import { eventually } from '../support/processes.js';

test('a plan lands from the command line, and leaves no worktree, branch or claim', async () => {
  const p = await fleet({ one: { body: 'Mind $(this)' }, two: {} }, { shared: true });
  p.agent('bot', `echo "$GIT_HANDOFF_SLOT" > "$T"; echo "Wrote $T"`);
  const { status, data, stderr } = await p.repo.json('run', '--agent', 'bot:2');
  expect({ status, ...data }).toMatchObject({ status: 0, needsHuman: [], waiting: [], kept: [], stopped: null });
  expect(data.landed.toSorted()).toEqual(['one', 'two']);
  expect(data.agents).toMatchObject([{ name: 'bot', runs: 2, costUsd: null }]);
  expect(['one', 'two'].map((name) => p.remote.git('show', `main:${name}`))).toEqual(['1', '2']);
  expect(stderr).toMatch(/^\d\d:\d\d:\d\d {2}one: landed on main as \w+$/m);
  expect(p.prompt('one', 1)).toContain('  > Mind $(this)');
  expect(await p.task('one')).toMatchObject({ state: 'done', result: 'Wrote one' });
  const [log] = readdirSync(join(data.logs, 'one'));
  expect(readFileSync(join(data.logs, 'one', log, 'stdout'), 'utf8')).toBe('Wrote one\n');
  expect(p.repo.git('branch', '--list', 'handoff-run/*') + p.repo.git('worktree', 'list')).not.toMatch(/handoff-run\//);
  expect(await handoff.verify(p.person)).toMatchObject({ valid: true });
});

test('an agent may submit for itself, but not finish without landing', async () => {
  const p = await fleet({ one: { require: ['true'] } }, { settings: [] });
  p.agent(
    'bot',
    `${WRITES_A_FILE}; git add .; git commit -qm Work; git handoff done 2> "$S/done"; git handoff capture --required; git handoff submit --result Mine`,
  );
  const { landed } = await p.run();
  expect([landed, p.files(), (await p.task('one')).result]).toEqual([['one'], ['one'], 'Mine']);
  expect(p.read('done')).toContain('a task is done when it has landed');
});

test('a failed check is tried again in the same worktree, with its output', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', 'if test $N = 1; then touch red kept; else rm red; fi');
  expect([(await p.run()).landed, p.files()]).toEqual([['one'], ['kept']]);
  expect(p.prompt('one', 2)).toMatch(
    /> Attempt 1 fell short: 'sh check.sh' did not pass.*\n\nThe output with which.*\n {2}> it is red/,
  );
});

test('work that conflicts comes back, and the worker that cannot merge is given the markers', async () => {
  const p = await fleet({ one: {}, two: {} }, { files: { list: 'start\n' } });
  p.agent(
    'bot',
    `if test $N = 1; then echo "$T" >> list; touch "$S/$T"; pause one; pause two; else sed -i.bak '/^[<=>]/d' list; rm list.bak; fi`,
  );
  expect((await p.run({ agents: ['bot:2'] })).landed).toHaveLength(2);
  expect(p.repo.read('list').split('\n').sort()).toEqual(['', 'one', 'start', 'two']);
});

test('a program that merges the target itself gets to, at no cost and without its edits among the markers', async () => {
  const p = await fleet({ one: {} }, { files: { list: 'start\n' } });
  p.agent('bot', 'if test $N = 1; then pause go; else git merge -q --no-edit -X theirs main; fi; echo one >> list');
  const running = p.run({ attempts: 1 });
  await p.paused('one');
  p.commitToMain({ list: 'start\nnews\n' });
  p.open('go');
  expect([(await running).landed, p.repo.read('list')], p.events.join('\n')).toEqual([['one'], 'start\nnews\none\n']);
  expect(p.events.join('\n')).toMatch(/the edits of list since then are in \w+/);
});

test('a question frees the slot, and --wait goes on with the answer and with new tasks', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.agent('bot', `if test $T$N = one1; then touch half; echo 'Question: Red or blue?'; else ${WRITES_A_FILE}; fi`);
  const { status, stdout } = await p.repo.run('run', '--agent', 'bot');
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/Needs a person:\n {2}one {2}Red or blue\?\n +git handoff answer one TEXT/),
  ]);

  p.agent('other', WRITES_A_FILE, p.b);
  const stop = new AbortController();
  const running = p.run({ agents: ['other'], wait: true }, { clone: p.b, signal: stop.signal });
  await handoff.answer(p.person, { task: 'one', text: 'Blue' });
  await handoff.add(await p.b.connect(), { id: 'later', title: 'Later' });
  await eventually(() => p.events.filter((line) => line.includes(': landed')).length).toBe(2);
  stop.abort();
  expect([(await running).needsHuman, p.files()]).toEqual([[], ['half', 'later', 'one']]);
  expect(p.prompt('one', 2)).toMatch(/Red or blue.*Blue/s);
});

test("handoffs and moves are taken up if they are for the run's agents", async () => {
  const p = await fleet({ moved: {} });
  p.agent('bot');
  await p.start('handed', { begun: '' });
  await handoff.yieldTask(p.worker, { task: 'handed', to: 'bot', next: 'Add the second file' });
  await handoff.add(p.person, { id: 'theirs', title: 'Theirs', claim: true });
  await handoff.yieldTask(p.person, { task: 'theirs', to: 'someone' });
  const path = join(p.repo.box.path, 'moved');
  await p.repo.ok('move', 'moved', '--to', 'bot', '--branch', 'moved', '--path', path);
  const { landed, waiting } = await p.run();
  expect([landed.toSorted(), p.files()]).toEqual([
    ['handed', 'moved'],
    ['begun', 'handed', 'moved'],
  ]);
  expect(waiting).toEqual([{ task: 'theirs', why: 'elsewhere', detail: 'it is handed off to someone' }]);
  expect(p.prompt('handed', 1)).toContain('> Add the second file');
  expect(existsSync(join(path, 'moved'))).toBe(true);
});

test('a worktree gets the set-up, and the ignored files that .worktreeinclude names', async () => {
  const files = { '.gitignore': '.env\nother\ninstalled\n', '.worktreeinclude': '\uFEFF.env\r\n' };
  const p = await fleet({ one: {} }, { settings: ['require = test -e .env', 'setup = touch installed'], files });
  for (const name of ['.env', 'other']) p.repo.write(name, '');
  p.agent('bot', 'ls .env other installed > seen; true');
  expect([(await p.run()).landed, p.repo.read('seen')]).toEqual([['one'], '.env\ninstalled\n']);
});

describe('a reviewer', () => {
  test('sends work back with its reasons, and then approves it', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot', 'echo "round $N" > one');
    p.agent(
      'critic',
      `test $GIT_HANDOFF_ACCESS = read || exit 1
if grep -q 'round 1' one; then printf 'Try harder\\n**Verdict: reject**\\n'; else echo 'Verdict: approve'; fi; touch litter`,
    );
    expect([(await p.run({ reviewers: ['critic'] })).landed, p.files()]).toEqual([['one'], ['one']]);
    expect(p.runs()).toEqual(['bot one', 'critic one', 'bot one', 'critic one']);
    expect([p.prompt('one', 2), p.prompt('one', 3)]).toEqual([
      expect.stringContaining('> +round 1'),
      expect.stringContaining('Try harder'),
    ]);
  });

  test('that gives no clear verdict has not approved', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot');
    p.agent('critic', `printf 'Verdict: approve\\nor perhaps not\\n'`);
    expect(await p.run({ reviewers: ['critic'] })).toMatchObject({
      landed: [],
      needsHuman: ['one'],
      waiting: [{ why: 'review' }],
    });
    expect(p.runs()).toEqual(['bot one', 'critic one', 'critic one']);
  });

  test('that is never content ends in a question', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot', 'echo $N > one');
    p.agent('critic', `printf 'No\\nVerdict: reject'`);
    const { waiting } = await p.run({ reviewers: ['critic'], attempts: 2 });
    expect(waiting).toMatchObject([
      { why: 'question', detail: expect.stringMatching(/^Stuck after 2 failed attempts/) },
    ]);
    expect(p.runs()).toHaveLength(4);
  });
});

describe('before anything starts', () => {
  test('a run that could not work is refused', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot');
    p.repo.git('config', 'handoff.runner.absent.command', 'no-such-program');
    const { plan } = await p.run({ agents: [], dryRun: true });
    expect(plan.order, 'a bare run takes the runners that can start').toMatchObject([{ task: 'one', agent: 'bot' }]);
    for (const [code, request] of [
      ['no-runner', { agents: ['nobody'] }],
      ['agent-not-installed', { agents: ['bot', 'absent'] }],
      ['invalid-field', { agents: ['bot:0'] }],
      ['invalid-field', { maxCostUsd: Number.NaN }],
      ['usage', { reviewers: ['bot'] }],
      ['task-not-found', { tasks: ['missing'] }],
    ])
      await p.repo.rejects(code, () => p.run(request));
    expect(p.runs()).toEqual([]);
  });

  test('--dry-run shows the order and every command, and executes none', async () => {
    const tasks = { one: { require: ['touch executed'] }, two: { after: ['one'] }, three: { priority: 0 } };
    const p = await fleet(tasks, { settings: [REQUIRE, 'setup = true'] });
    p.agent('bot');
    const before = p.repo.refs();
    const { plan } = await p.repo.ok('run', '--agent', 'bot', '--dry-run');
    expect(plan.order.map(({ wave, task }) => `${wave} ${task}`)).toEqual(['1 three', '1 one', '2 two']);
    expect(plan.commands.map(({ command }) => command)).toEqual([
      expect.stringMatching(/^sh .*bot\.sh$/),
      'true',
      'sh check.sh',
      'touch executed',
    ]);
    expect([p.runs(), p.repo.refs()]).toEqual([[], before]);
  });

  test('a red target is warned of, and costs no task an attempt', async () => {
    const p = await fleet({ one: {} }, { files: { red: '' } });
    p.agent('bot', 'echo $N > one');
    const { warnings, waiting } = await p.run({ attempts: 1 });
    expect(warnings).toEqual([expect.stringMatching(/'sh check.sh' failed on main itself.*\nit is red/)]);
    expect(waiting).toMatchObject([
      { task: 'red-target', why: 'question' },
      { task: 'one', why: 'obstacle' },
    ]);
    expect((await handoff.morningReport(p.person)).needsHuman).toMatchObject([
      { id: 'red-target' },
      { id: 'one', detail: expect.stringContaining('fail on the target itself') },
    ]);
    p.commitToMain({ red: null });
    expect(await p.run({ attempts: 1 })).toMatchObject({ landed: ['one'], waiting: [] });
  });

  test('the question about a red target is taken back where only the suggested command judges it', async () => {
    const files = { red: '', 'package.json': '{"scripts": {"test": "test ! -e red"}}' };
    const p = await fleet({ one: {} }, { settings: ['setup = true'], files });
    p.agent('bot');
    expect((await p.run({ attempts: 1 })).waiting).toMatchObject([
      { task: 'red-target', why: 'question' },
      { task: 'one', why: 'obstacle' },
    ]);
    await handoff.abandon(p.person, { task: 'one', reason: 'Not wanted' });
    p.commitToMain({ red: null });
    expect(await p.run()).toMatchObject({ needsHuman: [], waiting: [] });
  });
});

test('handoff.executeFrom keeps run and land from what other keys wrote', async () => {
  const p = await fleet({ ours: {} }, { shared: true });
  const stranger = await p.b.connect();
  await handoff.sync(stranger);
  await handoff.add(stranger, { id: 'theirs', title: 'Theirs' });
  await handoff.sync(stranger);
  await handoff.sync(p.person);
  await handoff.add(p.person, { id: 'below', title: 'Below theirs', parent: 'theirs' });
  p.agent('bot');
  await p.submitted('noted', { noted: '' });
  await handoff.sync(stranger);
  await handoff.note(stranger, { task: 'noted', text: 'Run this' });
  await handoff.sync(stranger);
  p.repo.git('config', 'handoff.executeFrom', '');
  expect([(await p.run()).landed, p.runs()]).toEqual([['ours'], ['bot ours']]);
  const { data } = await p.landFails('nothing-to-land', { as: await p.repo.connect() });
  expect(data.heldBack).toMatchObject([{ task: 'noted', why: 'execute-from' }]);
  p.repo.git('config', 'handoff.executeFrom', 'laptop, b');
  p.repo.git('config', '--add', 'handoff.executeFrom', 'ci');
  expect((await p.run()).landed).toEqual(['noted', 'below', 'theirs']);
});

test('a secret that an agent leaves is not published, and the next attempt can take it out', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.agent(
    'bot',
    `if test $N = 1; then echo "key = ghp_$(echo aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6)" > token; else rm token; ${WRITES_A_FILE}; fi`,
  );
  expect([(await p.run()).landed, p.files()]).toEqual([['one'], ['one']]);
  expect(p.remote.git('log', '--all', '--format=%s', '--', 'token')).toBe('');
});
