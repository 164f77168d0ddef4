// `run --stack` against real git, with the work below approved, changed, refused and overtaken.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { withKillingGit } from '../support/killing-git.js';
import { REQUIRE } from '../support/landing.js';

const REVIEWED = { settings: [REQUIRE, 'approvals = 1'] };
const CHAIN = { low: {}, mid: { after: ['low'] }, top: { after: ['mid'] } };
/** Each task's file lists what its agent could see. */
const LISTS_FILES = `ls | grep -v -e README -e check.sh -e "^$T$" | tr '\\n' ' ' > "$S/seen"; cp "$S/seen" $T`;

const stagesOf = (p, names) => Promise.all(names.map(async (name) => (await p.task(name)).stage));
const approve = (p, task) => handoff.approve(p.person, { task });
const diffOf = async (p, task) => (await handoff.review(p.person, { task })).diff.match(/^diff --git a\/\S+/gm);
const onMain = (p, path) => p.home.git('show', `main:${path}`);

test('a chain is built in one night, and approvals given from the top down land it from the bottom up', async () => {
  const p = await fleet(CHAIN, { ...REVIEWED, shared: true });
  p.agent('bot', LISTS_FILES);
  const start = p.tip();
  expect((await p.run()).waiting.map(({ why }) => why)).toEqual(['review', 'prerequisite', 'prerequisite']);
  expect(p.runs()).toEqual(['bot low']);
  expect((await p.run({ stack: true, dryRun: true })).plan.order.map(({ task }) => task)).toEqual(['mid', 'top']);

  // The second machine has only the ledger to go by.
  p.agent('bot', LISTS_FILES, p.b);
  await p.run({ stack: true }, { clone: p.b });
  await handoff.sync(p.person);
  expect(await stagesOf(p, ['low', 'mid', 'top']), p.events.join('\n')).toEqual(['review', 'review', 'review']);
  expect(await diffOf(p, 'top')).toEqual(['diff --git a/top']);

  await approve(p, 'top');
  await approve(p, 'mid');
  await p.landFails('nothing-to-land');
  await approve(p, 'low');
  await p.land();
  expect([p.since(start), onMain(p, 'top')]).toEqual([['Do low', 'Do mid', 'Do top'], 'low mid']);
  expect(p.runs()).toEqual(['bot low', 'bot mid', 'bot top']);
});

test('when the work below is rejected, what stands on it is built again, and nothing rejected lands', async () => {
  const p = await fleet(CHAIN, REVIEWED);
  p.agent('bot', `if test $T$N = low1; then touch bad; elif test $T = low; then rm bad; fi; ${LISTS_FILES}`);
  await p.run({ stack: true, attempts: 2 });
  await approve(p, 'top');
  await handoff.reject(p.person, { task: 'low', text: 'Take out bad' });
  await p.run({ stack: true, attempts: 2 });
  expect(p.runs().slice(3), p.events.join('\n')).toEqual(['bot low', 'bot mid', 'bot top']);
  expect(p.prompt('mid', 2)).toContain("'low' that has been taken back");
  expect(await stagesOf(p, ['low', 'mid', 'top'])).toEqual(['review', 'review', 'review']);
  for (const task of ['low', 'mid', 'top']) await approve(p, task);
  expect((await p.run({ stack: true })).landed).toEqual(['low', 'mid', 'top']);
  expect([p.files(), onMain(p, 'top')]).toEqual([['low', 'mid', 'top'], 'low mid']);
});

test('when the work below is abandoned, a person is asked, and the rest then lands without it', async () => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } }, { settings: [REQUIRE, 'protect = low'] });
  p.agent('bot', LISTS_FILES);
  await p.run({ stack: true });
  expect(await stagesOf(p, ['low', 'mid'])).toEqual(['review', 'queued']);
  expect((await handoff.status(p.person)).queue).toMatchObject([{ id: 'mid', landsAfter: ['low'] }]);
  const start = p.tip();
  await handoff.abandon(p.person, { task: 'low', reason: 'Not wanted' });
  await p.run({ stack: true });
  expect([p.tip(), (await p.task('mid')).block?.reason]).toEqual([start, expect.stringContaining('abandoned')]);
  await handoff.answer(p.person, { task: 'mid', text: 'Do without it' });
  expect((await p.run()).landed, p.events.join('\n')).toEqual(['mid']);
  expect([p.files(), onMain(p, 'mid')]).toEqual([['mid'], '']);
});

test('work on two submissions and a newer target shows and lands only its own change', async () => {
  const tasks = { left: {}, right: {}, free: {}, both: { after: ['left', 'right', 'free'] } };
  const p = await fleet(tasks, { settings: [REQUIRE, 'protect = left', 'protect = right'] });
  const submitsItself = 'git add .; git commit -qm Mine; git handoff capture --required; git handoff submit';
  p.agent('bot', `${LISTS_FILES}; if test $T = both; then ${submitsItself}; fi`);
  expect((await p.run({ stack: true })).landed).toEqual(['free']);
  expect(await diffOf(p, 'both'), p.events.join('\n')).toEqual(['diff --git a/both']);
  await approve(p, 'right');
  expect((await p.run({ stack: true })).landed).toEqual(['right']);
  await approve(p, 'left');
  expect((await p.run({ stack: true })).landed).toEqual(['left', 'both']);
  expect([onMain(p, 'both'), p.runs().length]).toEqual(['free left right', 4]);
});

test.each([
  ['squashes the work below into its own commit', 'git add .; git reset -q --soft main; git commit -qm All'],
  ['merges a target that has moved', 'git add .; git commit -qm Mine; pause go; git merge -q --no-edit main'],
])('an agent that %s still submits only its own change', async (_, misdeed) => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } }, REVIEWED);
  p.agent('bot', `${LISTS_FILES}; if test $T = mid; then ${misdeed}; fi`);
  const running = p.run({ stack: true });
  if (misdeed.includes('pause')) {
    await p.paused('mid');
    p.commitToMain({ news: 'news\n' });
    p.open('go');
  }
  await running;
  expect([await diffOf(p, 'mid'), p.runs().length], p.events.join('\n')).toEqual([['diff --git a/mid'], 2]);
});

test('work whose ground lands while its agent is at work lands after it, with no second attempt', async () => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } }, { settings: [REQUIRE, 'protect = low'] });
  p.agent('bot', 'if test $T = mid; then pause go; fi; echo $T >> list; test $T = mid || touch low');
  const running = p.run({ stack: true });
  await p.paused('mid');
  await approve(p, 'low');
  await expect.poll(async () => (await p.task('low')).state, { timeout: 60_000 }).toBe('done');
  p.open('go');
  expect([(await running).landed, onMain(p, 'list'), p.runs().length]).toEqual([['low', 'mid'], 'low\nmid', 2]);
});

test('stacked work that fails once the work below has landed goes on from the target', async () => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } }, { settings: [REQUIRE, 'protect = low'] });
  p.agent('bot', 'case $T$N in low1) echo one > low;; mid1) touch spark mid;; *) rm spark; cp low mid;; esac');
  await p.run({ stack: true });
  await approve(p, 'low');
  await p.land({ tasks: ['low'] });
  p.commitToMain({ fuel: '', low: 'two\n' });
  expect((await p.run()).landed, p.events.join('\n')).toEqual(['mid']);
  expect([p.files(), onMain(p, 'mid'), onMain(p, 'low')]).toEqual([['fuel', 'low', 'mid'], 'two', 'two']);
});

test('a policy that is not approved yet has no say over the work above it', async () => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } });
  p.agent('bot', `case $T in low) printf '[handoff]\\n\\trequire = true\\n' > .handoffconfig;; mid) touch red;; esac`);
  await p.run({ stack: true, attempts: 1 });
  expect((await p.task('mid')).block?.reason, p.events.join('\n')).toContain('sh check.sh');
});

/** Kills one run after another, each a step later, and starts over whenever a task has got further. Returns how many it killed. */
async function crawl(p) {
  const seen = new Set();
  for (let kills = 0, step = 0; ; kills++) {
    const tasks = await Promise.all(['low', 'mid'].map((name) => p.task(name)));
    const position = tasks.map(({ state, stage }) => `${state} ${stage}`).join();
    step = seen.has(position) ? step + 1 : 1;
    seen.add(position);
    rmSync(join(p.folder, 'steps'), { force: true });
    const running = withKillingGit(p, step).run('run', '--agent', 'bot', '--stack');
    writeFileSync(join(p.folder, 'armed'), String(running.child.pid));
    if ((await running).status !== null) return kills;
  }
}

test('a run that is killed at each step of stacking, following and landing ends as one that is not', async () => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } }, { settings: [REQUIRE, 'protect = low'] });
  p.agent('bot', 'case $T$N in low1) touch bad low;; low*) rm -f bad;; *) ls low bad > mid || true;; esac');
  const start = p.tip();
  await p.run();
  const kills = [await crawl(p)];
  expect(await stagesOf(p, ['low', 'mid'])).toEqual(['review', 'queued']);
  await handoff.reject(p.person, { task: 'low', text: 'Take out bad' });
  kills.push(await crawl(p));
  expect([await stagesOf(p, ['low', 'mid']), p.tip()]).toEqual([['review', 'queued'], start]);
  await approve(p, 'low');
  kills.push(await crawl(p));
  expect([p.since(start), p.files(), onMain(p, 'mid')]).toEqual([['Do low', 'Do mid'], ['low', 'mid'], 'low']);
  expect(Math.min(...kills)).toBeGreaterThan(2);
  expect(await handoff.verify(p.person)).toMatchObject({ valid: true });
});

test('an attempt that ends in a question is shown against the work that it stands on', async () => {
  const p = await fleet({ low: {}, mid: { after: ['low'] } }, { ...REVIEWED, shared: true });
  p.agent('bot', 'touch $T; test $T = low || echo "Question: Which?"');
  await p.run({ stack: true });
  const [{ base, commit }] = (await handoff.show(p.person, { task: 'mid' })).attempts;
  expect(p.repo.git('diff', '--name-only', base, commit)).toBe('mid');
});
