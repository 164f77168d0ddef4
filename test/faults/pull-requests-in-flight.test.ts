// What happens to a pull request while its task is somewhere else than in the queue.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { shortId } from '../../lib/views/text.js';
import { mockGitHub } from '../support/forges/github.js';
import { mockGitLab } from '../support/forges/gitlab.js';
import { eventually } from '../support/processes.js';
import { onMock, whileRunning } from '../support/pull-requests.js';

test('a run without --push updates the pull request of returned work, and keeps what is pushed meanwhile', async () => {
  const p = await onMock(mockGitLab, { one: {} });
  const { host } = p;
  p.agent(
    'bot',
    'test $N = 1 || pause go; echo $N > one; git add one; git commit -qm "Count, which fixes #1 for @ada"',
  );
  await p.run({ push: true });
  const [{ number, branch }] = await host.pullRequests();
  await host.review(number, 'changes-requested', { body: 'Count on' });
  await p.land();
  host.state.rules.delete('main');

  const running = p.run();
  await p.paused('one');
  p.pushTo(branch, { touch: 'mine\n' });
  p.open('go');
  await running;
  expect(await host.pullRequests()).toMatchObject([{ number, state: 'open' }]);
  expect(p.filesAt(`origin/${branch}`)).toEqual({ one: '2', touch: 'mine' });
  expect([await p.stages('one'), p.files()]).toEqual([['pull-request'], []]);
  const messages = p.remote.git('log', '--format=%s', `main..${branch}`);
  expect(messages.match(/Count, which/g)).toHaveLength(2);
  expect(messages).not.toMatch(/fixes #1|@ada/);
});

test("stopping or rejecting takes our status back, and abandoning closes the task's pull request once", async () => {
  const p = await onMock(mockGitHub, {});
  const { host } = p;
  for (const task of ['one', 'two']) {
    await p.start(task, { [task]: 'yes\n' });
    await p.submit(task, { push: true });
  }
  const look = () => p.land().catch((error) => expect(error.code).toBe('nothing-to-land'));
  const standing = () =>
    host.state.pulls.map(({ state, head }) => `${state}, ${host.state.statusesOf(head)[0]?.state}`);
  await look();
  expect(standing()).toEqual(['open, passed', 'open, passed']);

  await handoff.stop(p.person, { tasks: ['one'] });
  await handoff.reject(p.person, { task: 'two', text: 'Not so' });
  const outage = host.fail(/POST .*\/statuses\//, { status: 422 }, { times: 100 });
  await look();
  expect(p.person.warnings.join()).toContain('/pull/1 may still be merged');
  outage.recover();
  await look();
  expect(standing()).toEqual(['open, pending', 'open, pending']);

  p.agent('bot');
  await handoff.abandon(p.person, { task: 'two', reason: 'Not wanted' });
  await whileRunning(p, {}, async () => {
    await handoff.abandon(p.person, { task: 'one', reason: 'Not wanted' });
    await eventually(standing).toEqual(['closed, pending', 'closed, pending']);
    return true;
  });
  // A person who opens it again has taken it over.
  host.state.pull(1).state = 'open';
  await look();
  expect(standing()[0]).toBe('open, pending');
});

test('the title follows the change into a new round', async () => {
  const p = await onMock(mockGitLab, { one: {} });
  p.agent('bot', 'echo $N > one');
  await p.run({ push: true });
  await handoff.reject(p.person, { task: 'one', text: 'Once more' });
  await p.repo.ok('edit', 'one', '--title', 'Count to two');
  await p.run({ push: true });
  expect(await p.host.pullRequests()).toMatchObject([{ title: 'Count to two' }]);
});

test("the merge of a stopped task's pull request is told once, by land or a run, and the next worker reads it", async () => {
  const tasks = ['one', 'two', 'three'];
  const p = await onMock(mockGitHub, {});
  for (const task of tasks) {
    await p.start(task, { [task]: 'yes\n' });
    await p.submit(task, { push: true });
  }
  await handoff.stop(p.person, { tasks });
  const look = () => p.landFails('nothing-to-land');
  const merge = async (number) => `was merged already, as ${shortId(await p.host.merge(number))}`;
  const telling = (...news) => news.map((each) => expect.stringContaining(each));
  const ledger = () => p.repo.git('for-each-ref', 'refs/handoff');
  await look();

  const first = await merge(1);
  await look();
  const before = ledger();
  await look();
  expect([p.person.warnings, ledger()]).toEqual([telling(first), before]);

  const second = await merge(2);
  await p.repo.ok('reopen', 'two');
  p.agent('bot', 'pause go');
  let third;
  const { warnings } = await whileRunning(p, {}, async () => {
    await p.paused('two');
    third ??= await merge(3);
    return JSON.stringify(await p.repo.ok('show', 'three')).includes(third);
  });
  expect(p.prompt('two', 1)).toContain(second);
  expect(warnings.filter((warning) => warning.includes('merged'))).toEqual(telling(second, third));
});

test('a comment that reaches the host late is not posted again by another machine', async () => {
  const p = await onMock(mockGitHub, {});
  const { host } = p;
  await p.start('one', { one: 'yes\n' });
  await p.submit('one', { push: true });
  // Once a person has rewritten the description, ours goes into a comment.
  host.state.pull(1).body = 'Mine';
  const late = host.fail(/^POST .*comments$/, { status: 504 });
  await p.landFails('forge-unreachable');
  const other = await p.b.connect('person');
  await p.landFails('nothing-to-land', { as: other });
  late.deliverLate();
  await p.landFails('nothing-to-land');
  expect(await p.stages('one')).toEqual(['pull-request']);
  await p.landFails('nothing-to-land', { as: other });
  expect(await host.comments(1)).toHaveLength(1);
});

test('an abandonment that the home remote has not taken closes nothing, as it may be set aside', async () => {
  const p = await onMock(mockGitHub, { one: {} }, { rules: { approvals: 1 } });
  p.agent('bot');
  await p.run({ push: true });
  await p.b.ok('sync');
  await p.b.ok('review', 'one', '--reject', 'Once more');
  const before = p.remote.git('for-each-ref');
  await p.repo.ok('abandon', 'one', '--reason', 'Not wanted', '--offline');
  expect(p.remote.git('for-each-ref')).toBe(before);
  await p.repo.run('sync');
  expect([(await p.task('one')).state, await p.host.pullRequests()]).toMatchObject(['waiting', [{ state: 'open' }]]);
});

test.runIf(process.env.PULL_REQUESTS)('a pull request that stands on two others lands after both', async () => {
  const tasks = { left: {}, right: {}, top: { after: ['left', 'right'] } };
  const p = await onMock(mockGitHub, tasks, { rules: { approvals: 1 } });
  const { host } = p;
  p.agent('bot', 'ls > "$S/$T.saw"; echo $T > $T; echo "It closes #4."');
  await p.run({ push: true, stack: true });
  expect(p.read('top.saw')).toMatch(/left\nright/);
  for (const task of ['right', 'left', 'top']) {
    const { number, base } = await p.pullRequestOf(task);
    expect(base).toBe('main');
    expect(p.remote.git('log', '--format=%B', `main..handoff-run/${task}`)).not.toContain('closes #4');
    await host.merge(number);
    await p.land();
  }
  expect(await p.stages('left', 'right', 'top')).toEqual(['landed', 'landed', 'landed']);
  expect(p.filesAt('origin/main')).toEqual({ left: 'left', right: 'right', top: 'top' });
});

test.runIf(process.env.PULL_REQUESTS)(
  'a pull request is moved off the branch of work that it no longer stands on',
  async () => {
    const p = await onMock(mockGitHub, { lower: {}, upper: { after: ['lower'] } }, { rules: { approvals: 1 } });
    p.agent('bot');
    await p.run({ push: true, stack: true });
    expect((await p.pullRequestOf('upper')).base).toBe('handoff-run/lower');
    await handoff.abandon(p.person, { task: 'lower', reason: 'Not wanted' });
    await p.run({ push: true, stack: true });
    await handoff.answer(p.person, { task: 'upper', text: 'Go on', question: (await p.task('upper')).block.reason });
    await p.run({ push: true, stack: true });
    expect(await p.host.pullRequests(), p.events.join('\n')).toMatchObject([
      { state: 'closed' },
      { state: 'open', base: 'main' },
    ]);
    expect(p.filesAt('origin/handoff-run/upper')).toEqual({ upper: 'upper' });
  },
);
