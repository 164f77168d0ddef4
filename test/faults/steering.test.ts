// Stops and words that come from another clone, race with the work, or meet a run that is killed.
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { withKillingGit } from '../support/killing-git.js';
import { REQUIRE } from '../support/landing.js';
import { eventually, isAlive } from '../support/processes.js';

const PRICES = 'if grep -q euros "$S/$T.$N.prompt"; then echo euros > price; else echo dollars > price; fi';
/** A check that waits, the first time that it meets work, until the test lets it go. */
const SLOW_CHECK =
  'if test -e price && ! test -e ~/go; then echo $$ > ~/checking; until test -e ~/go; do sleep 0.05; done; fi\n';

const onMain = (p, file) => p.home.git('show', `main:${file}`);
const atHome = (p, name) => join(p.repo.env.HOME, name);

/** The second machine, which knows the tasks and has not heard from the home remote since. */
async function laptopOf(p) {
  const laptop = await p.b.connect('lead');
  await handoff.sync(laptop);
  return laptop;
}

test('a clone that thinks a task open reaches its agent, stops it, and goes on from its files', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  const laptop = await laptopOf(p);
  p.agent('bot', 'touch "file-$N"; pause never');
  const running = p.run();
  await p.paused('one');
  const text = `Use euros.\n${'And mind the details. '.repeat(400)}The end.`;
  expect(await handoff.note(laptop, { task: 'one', text })).toMatchObject({ effect: 'reaches-agent' });
  await eventually(() => p.prompt('one', 2)).toContain(text.split('\n')[1]);
  await eventually(() =>
    p.repo
      .git('worktree', 'list', '--porcelain')
      .match(/^worktree .*/gm)
      .some((line) => existsSync(join(line.slice(9), 'file-2'))),
  ).toBe(true);
  await handoff.stop(laptop, { tasks: ['one'] });
  expect(await running).toMatchObject({ landed: [], needsHuman: [] });

  await handoff.reopen(laptop, { task: 'one' });
  p.agent('other', PRICES, p.b);
  expect((await p.run({ agents: ['other'], attempts: 1 }, { clone: p.b })).landed).toEqual(['one']);
  expect([p.files(), onMain(p, 'price')]).toEqual([['file-1', 'file-2', 'price'], 'euros']);
});

test('a note from another clone that comes between a check and its submission is in what lands', async () => {
  const p = await fleet({ one: {} }, { shared: true, files: { 'check.sh': SLOW_CHECK } });
  const laptop = await laptopOf(p);
  p.agent('bot', PRICES);
  const running = p.run({ attempts: 1 });
  await eventually(() => existsSync(atHome(p, 'checking'))).toBe(true);
  await handoff.note(laptop, { task: 'one', text: 'Use euros' });
  writeFileSync(atHome(p, 'go'), '');
  expect([(await running).landed, onMain(p, 'price'), p.runs().length]).toEqual([['one'], 'euros', 2]);
});

test('an approval does not land work that a note has overtaken, and the round costs nothing', async () => {
  const p = await fleet({ one: {} }, { shared: true, settings: [REQUIRE, 'approvals = 1'] });
  const laptop = await laptopOf(p);
  p.agent('bot', PRICES);
  await p.run({ attempts: 1 });
  expect(await handoff.note(laptop, { task: 'one', text: 'Use euros' })).toMatchObject({ effect: 'sends-back' });
  await handoff.approve(laptop, { task: 'one' });
  expect(await p.run({ attempts: 1 })).toMatchObject({ landed: [], waiting: [{ why: 'review' }] });
  await handoff.approve(laptop, { task: 'one', text: 'Thanks' });
  expect([(await p.run({ attempts: 1 })).landed, onMain(p, 'price')]).toEqual([['one'], 'euros']);
});

test('a stop ends a check and a review, and the work lands after reopen', async () => {
  const p = await fleet({ one: {} }, { files: { 'check.sh': SLOW_CHECK } });
  p.agent('bot', 'test $N != 1 || echo dollars > price');
  p.agent('critic', 'pause never');
  const checking = p.run();
  await eventually(() => existsSync(atHome(p, 'checking'))).toBe(true);
  await handoff.stop(p.person, { tasks: ['one'] });
  expect(await checking).toMatchObject({ landed: [], needsHuman: [] });

  writeFileSync(atHome(p, 'go'), '');
  await handoff.reopen(p.person, { task: 'one' });
  const reviewing = p.run({ reviewers: ['critic'] });
  const critic = await p.paused('one');
  expect(await handoff.stop(p.person, { all: true })).toMatchObject({ stopped: ['one'] });
  await reviewing;
  expect(isAlive(critic)).toBe(false);
  await handoff.reopen(p.person, { task: 'one' });
  expect([(await p.run()).landed, onMain(p, 'price')], p.events.join('\n')).toEqual([['one'], 'dollars']);
  expect(p.events.join('\n')).not.toContain('fell short');
});

test('a note is kept, with a warning, where the home remote cannot be reached', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  await handoff.claim(p.worker, { task: 'one' });
  renameSync(p.remote.path, `${p.remote.path}-gone`);
  expect((await handoff.note(p.person, { task: 'one', text: 'Use euros' })).task.notes).toHaveLength(1);
  expect(p.person.warnings.join()).toContain('only in this clone');
});

/** Plays one scenario for each step after `act`, until the run gets through. At step 0 it is killed before it can notice. */
async function sweep(act, finish) {
  for (let step = 0; ; step++) {
    const p = await fleet({ one: {} });
    p.agent('bot', `if test $N = 1; then touch half; echo dollars > price; pause never; fi; ${PRICES}`);
    const running = withKillingGit(p, step)
      .run('run', '--agent', 'bot', '--attempts', '1')
      .catch(() => {});
    const agent = await p.paused('one');
    const { pid } = (await handoff.status(p.person)).run;
    if (step === 0) process.kill(pid, 'SIGKILL');
    else writeFileSync(join(p.folder, 'armed'), String(pid));
    await act(p);
    await running;
    await eventually(() => isAlive(agent)).toBe(false);
    expect((await handoff.status(p.person)).run).toBeNull();
    await finish(p);
    await p.run({ attempts: 1 });
    const seen = [p.files(), onMain(p, 'price'), (await p.task('one')).state];
    expect(seen, `killed at:\n${p.read('steps')}`).toEqual([['half', 'price'], 'euros', 'done']);
    expect(await handoff.verify(p.person)).toMatchObject({ valid: true });
    if (step > 0 && !existsSync(join(p.folder, 'killed'))) return step;
  }
}

test('a run that is killed at any step of a steer loses no note', { timeout: 1_800_000 }, async () => {
  const note = (p) => handoff.note(p.person, { task: 'one', text: 'Use euros' });
  expect(await sweep(note, () => {})).toBeGreaterThan(3);
});

test('a run that is killed at any step of a stop leaves the task stopped, with its work', {
  timeout: 1_800_000,
}, async () => {
  const stop = (p) => handoff.stop(p.person, { tasks: ['one'] });
  const reopen = async (p) => {
    expect([(await p.run()).landed, p.runs().length]).toEqual([[], 1]);
    await handoff.note(p.person, { task: 'one', text: 'Use euros' });
    await handoff.reopen(p.person, { task: 'one' });
  };
  expect(await sweep(stop, reopen)).toBeGreaterThan(1);
});
