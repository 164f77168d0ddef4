// What users of other dispatchers have reported, and what must happen instead.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';
import { REQUIRE } from '../support/landing.js';
import { eventually, isAlive } from '../support/processes.js';

test('a dependent starts only once its dependency has landed, and on a base that has it', async () => {
  const p = await fleet({ first: {}, second: { after: ['first'] } }, { shared: true });
  p.agent('bot', `test $T = first || cp first copy; ${WRITES_A_FILE}`);
  expect([(await p.run({ agents: ['bot:2'] })).landed, p.runs()]).toEqual([
    ['first', 'second'],
    ['bot first', 'bot second'],
  ]);
  expect(p.remote.git('show', 'main:copy')).toBe('first');
});

describe('one bad task ends in a question, and starves no other', () => {
  test.each([
    ['does nothing', 'true', 3, 2],
    ['crashes', 'exit 1', 2, 2],
    ['gives the task up', 'git handoff release', 2, 2],
    ['never passes', 'echo $N > red', 2, 2],
  ])('if its agent %s', async (_, script, attempts, runs) => {
    const p = await fleet({ bad: { priority: 0 }, good: {} });
    p.agent('bot', `if test $T = bad; then ${script}; else ${WRITES_A_FILE}; fi`);
    expect(await p.run({ attempts })).toMatchObject({ landed: ['good'], needsHuman: ['bad'] });
    expect((await p.run({ attempts })).needsHuman).toEqual(['bad']);
    expect(p.runs().filter((run) => run === 'bot bad')).toHaveLength(runs);
    expect((await p.task('bad')).block).toMatchObject({ human: true });
  });
});

test('attempts are counted across restarts, and afresh after an answer', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', 'echo $N > red; test $N != 2 || pause never');
  const stop = new AbortController();
  const first = p.run({ attempts: 2 }, { signal: stop.signal });
  await p.paused('one');
  stop.abort();
  await first;
  expect([(await p.run({ attempts: 2 })).needsHuman, p.runs().length]).toEqual([['one'], 3]);
  await handoff.answer(p.person, { task: 'one', text: 'Go on' });
  expect([(await p.run({ attempts: 2 })).needsHuman, p.runs().length]).toEqual([['one'], 5]);
});

describe('a usage limit costs no attempt', () => {
  test('another agent goes on with the same files', async () => {
    const p = await fleet({ one: {} });
    p.agent('tired', 'echo first half > one; exit 75');
    p.agent('bot', 'echo second half >> one');
    expect((await p.run({ agents: ['tired', 'bot'], attempts: 1 })).landed).toEqual(['one']);
    expect([p.repo.read('one'), p.runs()]).toEqual(['first half\nsecond half\n', ['tired one', 'bot one']]);
  });

  test('if all rest, the run waits and says until when', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot', `test $N != 1 || { echo 'Try again in 2s' >&2; exit 75; }; ${WRITES_A_FILE}`);
    expect((await p.run({ attempts: 1 })).landed).toEqual(['one']);
    expect(p.events).toContainEqual(expect.stringMatching(/^bot rests until \d\d:\d\d:\d\d/));
  });
});

test.each([
  [{ silenceMs: 1000 }, 'pause never', 'printed nothing for 1s'],
  [{ timeoutMs: 1000 }, 'echo $$ > "$S/$T.pid"; while sleep 0.1; do echo busy; done', 'timed out after 1s'],
])('an agent that hangs is ended under %o, and its work is kept', async (limit, script, why) => {
  const p = await fleet({ one: {} });
  p.agent('bot', `touch half; ${script}`);
  const { waiting, kept } = await p.run({ ...limit, attempts: 1 });
  expect(waiting).toMatchObject([{ why: 'question', detail: expect.stringContaining(why) }]);
  expect([isAlive(await p.paused('one')), existsSync(join(kept[0].path, 'half'))]).toEqual([false, true]);
});

describe('stopping', () => {
  const HALF_THEN_REST = 'if test $N = 1; then pwd > half; pause never; else pwd > rest; fi';

  test('the first Ctrl-C saves the work and hands the task back, for any machine', async () => {
    const p = await fleet({ one: {} }, { shared: true });
    for (const clone of [p.repo, p.b]) p.agent('bot', HALF_THEN_REST, clone);
    const running = p.repo.run('run', '--agent', 'bot');
    const agent = await p.paused('one');
    running.child.kill('SIGINT');
    expect(await running).toMatchObject({ status: 3, stdout: expect.stringContaining('one: handed back') });
    expect([isAlive(agent), (await p.task('one')).state]).toEqual([false, 'waiting']);
    expect([(await p.run({}, { clone: p.b })).landed, p.files()]).toEqual([['one'], ['half', 'rest']]);
  });

  test('a second Ctrl-C is immediate', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot', "trap '' INT TERM; pause never");
    const running = p.repo.run('run', '--agent', 'bot');
    const agent = await p.paused('one');
    const pressing = setInterval(() => running.child.kill('SIGINT'), 400);
    const { signal } = await running;
    clearInterval(pressing);
    expect([signal, (await p.task('one')).state]).toEqual(['SIGINT', 'claimed']);
    await eventually(() => isAlive(agent)).toBe(false);
  });

  test('after a kill, the next run ends what is left and goes on in the same worktree', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot', `test $N != 1 || { (setsid sleep 600 & echo $! > "$S/daemon"); }; ${HALF_THEN_REST}`);
    const running = p.repo.run('run', '--agent', 'bot');
    await p.paused('one');
    await p.repo.rejects('already-running', () => p.run());
    running.child.kill('SIGKILL');
    await running;
    expect((await p.run()).landed).toEqual(['one']);
    expect([p.repo.read('half'), isAlive(p.read('daemon'))]).toEqual([p.repo.read('rest'), false]);
  });

  test('a task that was closed while the dispatcher was dead is not taken up, and its work stays', async () => {
    const p = await fleet({ one: {} }, { shared: true });
    p.agent('bot', HALF_THEN_REST);
    const running = p.repo.run('run', '--agent', 'bot');
    await p.paused('one');
    running.child.kill('SIGKILL');
    await running;
    const other = await p.b.connect();
    await handoff.claim(other, { task: 'one', takeover: true, reason: 'Not needed' });
    await handoff.abandon(other, { task: 'one', reason: 'Not needed' });
    const { landed, kept } = await p.run();
    expect([landed, p.runs(), p.files(), existsSync(join(kept[0].path, 'half'))]).toEqual([[], ['bot one'], [], true]);
  });

  test('a worker that has lost its claim is stopped, and its work never lands', async () => {
    const p = await fleet({ one: {} }, { shared: true });
    p.agent('bot', HALF_THEN_REST);
    const running = p.run();
    const agent = await p.paused('one');
    await handoff.claim(await p.b.connect(), { task: 'one', takeover: true, reason: 'Mine' });
    expect(await running).toMatchObject({ landed: [], waiting: [{ why: 'elsewhere' }] });
    expect([isAlive(agent), p.files()]).toEqual([false, []]);
  });

  test('when a machine vanishes, another goes on from the last work that was saved', async () => {
    const p = await fleet({ one: {}, two: { after: ['one'] } }, { shared: true });
    p.agent('bot', HALF_THEN_REST);
    p.agent('other', WRITES_A_FILE, p.b);
    const running = p.repo.run('run', '--agent', 'bot', '--ttl', '4s');
    await p.paused('one');
    await eventually(() => p.remote.git('log', '--all', '--format=%H', '--', 'half')).not.toBe('');
    await eventually(
      async () => (await handoff.log(p.person, { task: 'one' })).entries.filter(({ type }) => type === 'renew').length,
    ).toBeGreaterThan(1);
    running.child.kill('SIGKILL');
    await running;
    expect((await p.run({ agents: ['other'] }, { clone: p.b })).landed).toEqual(['one', 'two']);
    expect(p.files()).toEqual(['half', 'one', 'two']);
  });
});

test('finished work waits out an outage of the remote, with no second run of its agent', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.agent('bot', `pause go; ${WRITES_A_FILE}`);
  const running = p.run();
  await p.paused('one');
  renameSync(p.remote.path, `${p.remote.path}.away`);
  p.open('go');
  await eventually(() => p.events.join()).toContain('trying again');
  renameSync(`${p.remote.path}.away`, p.remote.path);
  expect([(await running).landed, p.runs()]).toEqual([['one'], ['bot one']]);
});

describe('clean-up', () => {
  test('keeps a worktree with unsaved work, and never touches one that a person made', async () => {
    const p = await fleet({ one: {}, two: {} });
    const theirs = join(p.repo.box.path, 'repo.worktrees', 'two');
    p.repo.git('worktree', 'add', '-q', '-b', 'handoff-run/two', theirs);
    p.agent(
      'bot',
      `${WRITES_A_FILE}; git add .; git commit -qm Work; git handoff capture --required; git handoff submit; test $T = two || echo idea > unsaved`,
    );
    const { landed, kept } = await p.run();
    expect([landed, kept.map(({ task }) => task)]).toEqual([['one', 'two'], ['one']]);
    expect(readFileSync(join(kept[0].path, 'unsaved'), 'utf8')).toBe('idea\n');
    expect(p.repo.git('-C', theirs, 'status', '--short', '--branch')).toBe('## handoff-run/two');
  });

  test('a worktree that someone removes under its agent is made again', async () => {
    const p = await fleet({ one: {} });
    p.agent('bot', `test $N != 1 || { pwd > "$S/path"; pause go; }; ${WRITES_A_FILE}`);
    const running = p.run();
    await p.paused('one');
    rmSync(p.read('path').trim(), { recursive: true });
    p.open('go');
    expect(await running).toMatchObject({ landed: ['one'], kept: [] });
  });
});

test('a failed set-up is blamed on no task', async () => {
  const p = await fleet(
    { one: {}, two: {} },
    { settings: [REQUIRE, 'setup = sh setup.sh'], files: { 'setup.sh': 'test -e ~/online' } },
  );
  p.agent('bot');
  const { waiting } = await p.run({ attempts: 1 });
  expect(waiting[0]).toMatchObject({
    task: 'red-target',
    why: 'question',
    detail: expect.stringContaining('set-up command'),
  });
  expect([p.runs(), (await p.task('one')).state]).toEqual([[], 'open']);
  writeFileSync(join(p.repo.env.HOME, 'online'), '');
  expect(await p.run({ attempts: 1 })).toMatchObject({ landed: ['one', 'two'], waiting: [] });
});

test.each(['edits in the way', 'a protected target'])(
  'a landing that meets %s is tried once, and named',
  async (what) => {
    const p = await fleet({ one: {} }, { shared: what === 'a protected target' });
    p.agent('bot', 'echo new > README.md');
    if (p.shared) p.remote.write('hooks/update', '#!/bin/sh\ntest "$1" != refs/heads/main\n', 0o755);
    else p.repo.write('README.md', 'Mine\n');
    expect((await p.run()).landed).toEqual([]);
    expect(p.events.filter((line) => line.startsWith('one: put aside'))).toHaveLength(1);
    const { entries } = await handoff.log(p.person, { task: 'one' });
    expect(entries.filter(({ type }) => type === 'resume')).toHaveLength(1);
  },
);

test('a conflict that can hold no markers does not land until the agent has decided it', async () => {
  const p = await fleet({ one: {} }, { files: { logo: 'old\0', legacy: 'old\n' } });
  p.agent(
    'bot',
    `case $N in 1) printf 'mine\\0' > logo; echo more >> legacy; pause moved;; 4) rm legacy CONFLICTS-*;; esac`,
  );
  const running = p.run();
  await p.paused('one');
  p.commitToMain({ logo: 'theirs\0', legacy: null });
  p.open('moved');
  expect([(await running).landed, p.runs().length, p.files()]).toEqual([['one'], 4, ['logo']]);
  expect(p.prompt('one', 3)).toMatch(/markers are still in CONFLICTS-\w+\.txt/);
});

test('a worktree stays if its submodule has a commit that is nowhere else, and goes if not', async () => {
  const p = await fleet({ clean: {}, busy: {} });
  const library = p.repo.box.clone(p.repo.path, 'library');
  p.repo.git('config', '--global', 'protocol.file.allow', 'always');
  p.repo.git('submodule', '--quiet', 'add', library.path, 'inner');
  p.commitToMain({});
  const aside = 'cd inner && git commit -q --allow-empty -m Aside && git checkout -q HEAD^';
  p.agent('bot', `${WRITES_A_FILE}; test $T = clean || (${aside})`);
  expect((await p.run()).landed).toHaveLength(2);
  expect(p.repo.git('worktree', 'list').match(/handoff-run\/\w+/g)).toEqual(['handoff-run/busy']);
});

test.each(['true', 'git add -A; git commit -qm All'])(
  'a private file that was copied in never reaches the remote, when an agent exposes it and runs %s',
  async (then) => {
    const files = { '.gitignore': 'local.cfg\n', '.worktreeinclude': 'local.cfg\n' };
    const p = await fleet({ one: {} }, { files, shared: true });
    p.repo.write('local.cfg', 'mine\n');
    p.agent('bot', `echo dist > .gitignore; ${then}`);
    expect((await p.run({ attempts: 1 })).needsHuman).toEqual(['one']);
    expect(p.remote.git('rev-list', '--objects', '--all')).not.toContain('local.cfg');
  },
);

test('an agent that submits by itself is held to the pull request and the review that the run asked for', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.agent(
    'bot',
    `${WRITES_A_FILE}; git add .; git commit -qm Work; git handoff capture --required; git handoff submit`,
  );
  p.agent('critic', 'echo Hard to say');
  expect((await p.run({ push: true, reviewers: ['critic'] })).landed).toEqual([]);
  expect([p.files(), p.remote.git('branch').includes('one')]).toEqual([[], true]);
  expect((await handoff.status(p.person)).reviews.map(({ id }) => id)).toEqual(['one']);
});

test('a run does not land again what a person has reverted', async () => {
  const p = await fleet({});
  await p.submitted('one', { one: '' });
  p.squashByHand('one');
  p.repo.git('revert', '--no-edit', 'HEAD');
  p.agent('bot', 'true');
  expect([await p.run(), p.files()]).toMatchObject([{ landed: [], needsHuman: ['one'] }, []]);
});

test('a private file that was copied in is not committed when an agent stops ignoring it', async () => {
  const p = await fleet({ one: {} }, { files: { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' } });
  p.repo.write('.env', 'MODE=mine\n');
  p.agent('bot', 'echo dist > .gitignore; test $N = 1 || echo .env >> .gitignore');
  expect([(await p.run()).landed, p.files()]).toEqual([['one'], ['.gitignore', '.worktreeinclude']]);
  expect(p.prompt('one', 2)).toContain("go on ignoring this machine's own .env");
});
