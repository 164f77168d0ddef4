// The ways in which work reaches the target.
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkCheckoutPath } from '../../lib/checkouts/location.js';
import * as handoff from '../../lib/index.js';
import { commitFiles, outcomeOf, policyOf, project, REQUIRE } from '../support/landing.js';
import { problemsAt } from '../support/sharing.js';

test('with no remote, a batch lands in one round, and the checked-out target follows', async () => {
  const p = await project([REQUIRE]);
  const start = p.tip();
  await p.start('one', { one: '1\n' });
  p.desk.git('commit', '-q', '--amend', '--no-edit', '--author=Worker <worker@example.com>');
  await p.submit('one', { result: 'It counts', context: { decisions: ['Start at one'], risks: ['It may overflow'] } });
  await p.submitted('two', { two: '2\n' });
  const reply = await p.repo.ok('land');
  expect([outcomeOf(reply), reply.rounds, p.since(start)]).toEqual([['one', 'two'], 1, ['Do one', 'Do two']]);
  expect(p.repo.git('log', '-1', '--format=%an %cn%n%B', 'main^')).toBe(
    'Worker Tester\nDo one\n\nIt counts\n\nHandoff-Task: one\nHandoff-Agent: claude',
  );
  expect([p.repo.read('two'), p.repo.git('status', '--short')]).toEqual(['2\n', '']);
  expect(await p.task('two')).toMatchObject({ state: 'done', landed: { commit: p.tip(), target: 'main' } });
  expect(await handoff.check(p.person)).toMatchObject({ passed: true });
  expect((await handoff.summary(p.person, { range: 'main~2..main' })).markdown).toMatch(
    /Start at one.*It may overflow/s,
  );
  expect(await problemsAt(p.person)).toEqual([]);
});

test('the task that the caller holds is submitted and landed, on a target that is checked out nowhere', async () => {
  const p = await project();
  p.repo.git('switch', '-q', '--detach');
  await p.submitted('other', { other: '' });
  await p.start('own', { own: '' });
  expect(outcomeOf(await p.land({ as: p.worker }))).toEqual(['own']);
  expect([p.files(), existsSync(join(p.repo.path, 'own'))]).toEqual([['own'], false]);
  await p.start('twice', { twice: '' });
  expect(outcomeOf(await p.land({ as: p.worker, tasks: ['twice', 'twice'] }))).toEqual(['twice']);
  expect(await p.stages('other')).toEqual(['queued']);
});

test('another machine reviews and lands with no branch, and a second round shows what changed', async () => {
  const p = await project([REQUIRE, 'approvals = 1'], { shared: true });
  const reviewer = await p.b.connect('reviewer');
  await p.submitted('task', { one: 'first\n' });
  expect((await handoff.reviewQueue(reviewer)).tasks.map(({ id }) => id)).toEqual(['task']);
  await handoff.reject(reviewer, { task: 'task', text: 'Add the second' });
  await p.resubmit('task', { two: 'second\n' });
  const { diff, previous } = await handoff.review(reviewer, { task: 'task' });
  expect([diff.match(/^\+\w+/gm), previous.diff.match(/^\+\w+/gm)]).toEqual([['+first', '+second'], ['+second']]);
  expect(previous).toMatchObject({ why: 'rejected', reason: 'Add the second' });
  await handoff.approve(reviewer, { task: 'task' });
  expect(outcomeOf(await p.land({ as: reviewer }))).toEqual(['task']);
  expect([p.files(), p.b.git('rev-parse', 'HEAD')]).toEqual([['one', 'two'], p.tip()]);
  expect(p.remote.git('for-each-ref', '--format=%(refname)', 'refs/heads')).toBe('refs/heads/main');
});

test('a host without atomic push gets the target first, and then the record', async () => {
  const p = await project([], { shared: true });
  p.remote.git('config', 'receive.advertiseAtomic', 'false');
  await p.submitted('task', { one: '' });
  const reply = await p.land();
  expect([reply.landed, p.files()]).toEqual([[{ task: 'task', commit: p.tip() }], ['one']]);
  expect((await p.task('task')).state).toBe('done');
});

test('rebase keeps each commit, and squashes a branch whose commits do not replay', async () => {
  const p = await project(['method = rebase']);
  await p.start('kept', { one: '' });
  commitFiles(p.desk, { two: '' }, 'Add the second');
  await p.submit('kept');
  await p.start('tangled', { 'README.md': 'Mine\n' });
  const start = p.commitToMain({ 'README.md': 'Theirs\n' });
  p.desk.git('merge', '-q', '-X', 'ours', 'main');
  await p.submit('tangled');
  await p.land();
  expect(p.since(start)).toEqual(['Do kept', 'Add the second', 'Do tangled']);
  expect(p.repo.git('log', '-1', '--format=%(trailers:key=Handoff-Task)', 'main^^')).toBe('Handoff-Task: kept');
  expect(p.repo.read('README.md')).toBe('Mine\n');
});

test('a revert goes through the queue, and the reopened task then lands whole from its old branch', async () => {
  const p = await project([REQUIRE]);
  await p.submitted('task', { one: '' });
  await p.repo.rejects('not-landed', () => handoff.revert(p.person, { task: 'task' }));
  await p.land();
  p.commitToMain({ later: '' });
  const { revert } = await handoff.revert(p.person, { task: 'task', reason: 'It broke the build' });
  expect([revert.id, (await handoff.ready(p.worker)).tasks]).toEqual(['revert-task', []]);
  expect([outcomeOf(await p.land()), p.files()]).toEqual([['revert-task'], ['later']]);
  await p.resubmit('task', { two: '' });
  expect([outcomeOf(await p.land()), p.files()]).toEqual([['task'], ['later', 'one', 'two']]);
});

test('a pushed branch waits for its pull request, and is found by its tree once the host has squashed it', async () => {
  const p = await project([REQUIRE], { shared: true });
  const commit = await p.start('task', { one: '' });
  await p.submit('task', { push: true });
  expect(p.remote.git('rev-parse', 'task')).toBe(commit);
  expect((await p.landFails('nothing-to-land')).data.heldBack).toMatchObject([{ why: 'pull-request' }]);
  p.commitToMain({ before: '' });
  const squashed = p.squashByHand('task');
  const tip = p.commitToMain({ one: 'edited since\n' });
  expect([(await p.land()).landed, p.tip()]).toEqual([[{ task: 'task', commit: squashed }], tip]);
});

test('a required scan is run again by the lander, and a task that fails it goes back', async () => {
  const p = await project();
  await p.submitted('calm', { one: '' }, { requireScan: 'clear' });
  expect(outcomeOf(await p.land())).toEqual(['calm']);
  await p.submitted('crowded', { two: '' }, { requireScan: 'clear' });
  for (const place of [p.repo, p.desk]) place.write('README.md', place.path);
  expect(outcomeOf(await p.land())).toEqual(['crowded: failed']);
});

test('the checkout for checks keeps its dependencies, is set up again for a new lockfile, and is made again when lost', async () => {
  const setup = `setup = "sh -c 'echo ran >> ~/setups; touch installed'"`;
  const p = await project([setup, 'require = test -e README.md'], { files: { '.gitignore': 'installed\n' } });
  const setupsAfter = async (id, files) => {
    await p.submitted(id, files);
    await p.land();
    return p.repo.read('../home-machine/setups').match(/ran/g).length;
  };
  expect([await setupsAfter('one', { one: '' }), await setupsAfter('two', { two: '' })]).toEqual([1, 1]);
  expect(existsSync(join(checkCheckoutPath(p.person.repository, 1), 'installed'))).toBe(true);
  expect(await setupsAfter('lock', { 'package-lock.json': '{}' })).toBe(2);
  rmSync(dirname(checkCheckoutPath(p.person.repository, 1)), { recursive: true });
  expect(await setupsAfter('three', { three: '' })).toBe(3);
});

test('a new policy is tried on the commit that brings it, and rules what follows in the queue', async () => {
  const p = await project();
  await p.submitted('unmet', { '.handoffconfig': policyOf('require = test -e absent') });
  await handoff.approve(p.person, { task: 'unmet' });
  expect(outcomeOf(await p.land())).toEqual(['unmet: failed']);
  await p.submitted('policy', { '.handoffconfig': policyOf(REQUIRE, 'approvals = 1') });
  await p.submitted('next', { next: '' });
  await handoff.approve(p.person, { task: 'policy' });
  expect([outcomeOf(await p.land()), await p.stages('next')]).toEqual([['policy'], ['review']]);
  expect(await handoff.check(p.person)).toMatchObject({ passed: true });
});

test('an interrupted landing puts its tasks back, with their approvals', async () => {
  const p = await project([REQUIRE, 'approvals = 1']);
  await p.submitted('task', { one: '' });
  await handoff.approve(p.person, { task: 'task' });
  const control = new AbortController();
  await p.landFails('interrupted', { signal: control.signal, meanwhile: () => control.abort() });
  expect(await p.stages('task')).toEqual(['queued']);
});

test("a shallow clone that lacks a submission's base blames nobody", async () => {
  const p = await project([], { shared: true });
  await p.submitted('task', { one: '' });
  p.commitToMain({ two: '' });
  p.commitToMain({ three: '' });
  p.b.git('fetch', '-q', '--depth=1', `file://${p.remote.path}`, '+main:refs/remotes/origin/main');
  const as = await p.b.connect();
  expect((await p.landFails('nothing-to-land', { as })).message).toContain('--unshallow');
  p.b.git('fetch', '-q', '--unshallow');
  expect(outcomeOf(await p.land({ as }))).toEqual(['task']);
});

test('a refused submission says why, and moves no ref', async () => {
  const p = await project([REQUIRE]);
  const refusal = (code, request) => p.repo.rejects(code, () => handoff.submit(p.worker, request));
  await p.start('task', { one: '' });
  expect((await refusal('evidence-missing')).message).toMatch(/^cannot submit 'task': 'sh check.sh' has not been/);
  p.desk.write('loose', '');
  await refusal('uncommitted-changes');
  commitFiles(p.desk, { '.handoffconfig': policyOf('aprovals = 1') });
  await handoff.captureRequired(p.worker);
  await refusal('bad-policy');
  await p.repo.rejects('not-submitted', () => p.land({ tasks: ['task'] }));
  await p.repo.rejects('nothing-to-land', () => p.land());
});
