// The pull request loop against the mocks of GitHub and GitLab.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as handoff from '../../lib/index.js';
import { mockGitHub } from '../support/forges/github.js';
import { mockGitLab } from '../support/forges/gitlab.js';
import { eventually } from '../support/processes.js';
import { AUTOMERGE, onMock, whileRunning } from '../support/pull-requests.js';

/** One look, and what it did. */
async function look(p) {
  const reply = await p
    .land()
    .catch((error) => (error.code === 'nothing-to-land' ? error.data : Promise.reject(error)));
  return [
    ...reply.landed.map(({ task }) => `${task}: landed`),
    ...reply.returned.map((each) => `${each.task}: ${each.why}`),
  ];
}

const waitOf = async (p, task) => (await p.task(task)).pullRequest.waitsFor;

test.each([
  ['GitHub', mockGitHub, /POST .*\/pulls$/, /PUT .*\/merge$/],
  ['GitLab', mockGitLab, /POST .*\/merge_requests$/, /PUT .*\/merge$/],
])(
  'on %s, a task goes through failed CI and a review to one merge, though replies are lost',
  async (_, mock, opening, merging) => {
    const files = { '.github/pull_request_template.md': '- [ ] Documented\n' };
    const tasks = { one: { body: 'Fixes #3, says @ada' } };
    const p = await onMock(mock, tasks, { settings: AUTOMERGE, files, rules: { approvals: 1 } });
    const { host } = p;
    p.agent('bot', 'echo $N > one; echo "Round $N closes #4."');
    const doctor = await handoff.doctor(p.person);
    expect(doctor.checks.find(({ name }) => name === 'host').message).toContain("'main' is protected");
    await p.repo.rejects('target-refused', () => p.run());

    /** The run does not wait long for CI, which only this test plays. */
    const run = async () => {
      const stop = new AbortController();
      const running = p.run({ push: true, attempts: 5 }, { signal: stop.signal });
      await expect
        .poll(async () => (await p.task('one')).pullRequest?.waitsFor, { timeout: 200_000, interval: 500 })
        .toBeTruthy();
      stop.abort();
      await running;
      return (await host.pullRequests())[0];
    };
    host.fail(opening, { status: 502 }, { after: true });
    const first = await run();
    expect(first.body).toMatch(/## Goal.*## Result.*## Evidence.*sh check.sh.*- \[ \] Documented/s);
    expect(first.body).not.toMatch(/#\d|@ada/);

    await host.setCi(p.tip(), 'failed');
    await host.setCi(first.head, 'failed', { log: `${'Building\n'.repeat(5000)}Error: the widget is broken\n` });
    expect([await look(p), await waitOf(p, 'one')]).toEqual([[], 'target']);
    await host.setCi(p.tip(), 'passed');
    expect(await look(p)).toEqual(['one: failed']);
    const second = await run();
    expect(p.prompt('one', 2)).toContain('Error: the widget is broken');

    await host.setCi(second.head, 'passed');
    await host.review(1, 'changes-requested', {
      comments: [{ path: 'one', line: 1, body: 'STRANGE' }],
      as: 'stranger',
    });
    const ledger = async () => (await look(p)) && p.remote.git('rev-parse', 'refs/handoff/ledger');
    expect(await ledger()).toBe(await ledger());
    expect(await waitOf(p, 'one')).toBe('review');
    await host.review(1, 'changes-requested', { comments: [{ path: 'one', line: 1, body: 'Count on' }] });
    expect(await look(p)).toEqual(['one: rejected']);
    const third = await run();
    expect(p.prompt('one', 3)).toMatch(/one:1.*Count on/s);
    expect(p.prompt('one', 3)).not.toContain('STRANGE');

    await host.setCi(third.head, 'passed');
    await host.review(1, 'approved');
    await host.resolveThreads(1);
    host.fail(merging, 'drop', { after: true });
    expect(await look(p)).toEqual(['one: landed']);
    expect(await host.pullRequests()).toMatchObject([{ state: 'merged', head: third.head, mergeCommit: p.tip() }]);
    expect((await host.comments(1)).filter(({ login }) => login === 'tester')).toHaveLength(1);
    expect(p.remote.git('log', '-1', '--format=%B', 'main')).not.toContain('#4');
  },
);

test("a worker's answer to a review is posted once, and nothing is merged until the reviewer agrees", async () => {
  const p = await onMock(mockGitHub, {}, { settings: AUTOMERGE });
  const { host } = p;
  const ours = async () => (await host.comments(1)).filter(({ login }) => login === 'tester').map(({ body }) => body);
  const run = () => p.run({ push: true, attempts: 5 });
  await p.start('one', { one: '' });
  const { commit } = (await p.submit('one', { push: true })).task.submission;
  await host.setCi(commit, 'passed');
  p.agent(
    'bot',
    `if test $N = 2; then echo more > two; echo 'No change: but for the lint.'
    else echo "No change: answer $N, @ada. Which would you take?"; fi`,
  );

  await host.review(1, 'commented', { comments: [{ path: 'one', line: 1, body: 'Why is it empty?' }] });
  await run();
  expect(p.prompt('one', 1)).toContain("start your reply with 'No change:'");
  expect(await ours()).toEqual([expect.stringMatching(/has changed nothing.*answer 1, @\W+ada/s)]);
  expect([await look(p), (await p.task('one')).pullRequest.detail]).toEqual([
    [],
    expect.stringContaining('not agreed'),
  ]);

  // A later round that does change something leaves the thread disputed.
  await host.setCi(commit, 'failed');
  await look(p);
  await run();
  await host.setCi((await host.pullRequests())[0].head, 'passed');
  expect([await look(p), (await p.task('one')).pullRequest.detail]).toEqual([
    [],
    expect.stringContaining('not agreed'),
  ]);

  await host.review(1, 'changes-requested', { body: 'And why that name?' });
  await run();
  expect(
    (await ours())
      .join()
      .match(/answer \d/g)
      .sort(),
  ).toEqual(['answer 1', 'answer 3']);

  await host.review(1, 'approved');
  expect(await look(p)).toEqual(['one: landed']);
  const message = p.remote.git('log', '-1', '--format=%B', 'main');
  expect([message.includes('answer'), message.includes('but for the lint')]).toEqual([false, true]);
});

test('words alone do not answer a rejection that was given here', async () => {
  const p = await onMock(mockGitHub, { one: {} }, { rules: { approvals: 1 } });
  p.agent('bot', 'touch one; test $N = 1 || echo "No change: it is fine."');
  await p.run({ push: true });
  await handoff.reject(p.person, { task: 'one', text: 'Fill it' });
  await p.run({ push: true });
  expect(p.prompt('one', 2)).not.toContain('No change:');
  expect((await p.task('one')).block.reason).toContain('changed nothing');
});

test('automerge passes no hold, no change since the approval, and no note that the worker never saw', async () => {
  const tasks = { guarded: {}, noted: {} };
  const p = await onMock(mockGitHub, tasks, { settings: [...AUTOMERGE, 'protect = guarded'], rules: { approvals: 1 } });
  const { host } = p;
  p.agent('bot');
  await p.run({ push: true, agents: ['bot:2'] });
  const [guarded, noted] = [await p.pullRequestOf('guarded'), await p.pullRequestOf('noted')];
  expect(guarded.body).toMatch(/held for a review.*guarded/s);
  const statuses = () => host.requests.filter(({ method, path }) => method === 'POST' && path.includes('/statuses/'));
  const statusOf = (commit) => statuses().findLast(({ path }) => path.endsWith(commit))?.body.state;
  expect([statusOf(guarded.head), statusOf(noted.head)]).toEqual(['pending', 'success']);

  await handoff.note(p.person, { task: 'noted', text: 'Use capitals' });
  for (const { number } of [guarded, noted]) await host.review(number, 'approved');
  await look(p);
  expect(await p.stages('guarded', 'noted')).toEqual(['review', 'returned']);

  await handoff.approve(p.person, { task: 'guarded' });
  const touched = p.pushTo(guarded.branch, { guarded: 'edited\n' });
  await host.setCi(touched, 'passed');
  expect([await look(p), await waitOf(p, 'guarded'), p.files()]).toEqual([[], 'merge', []]);
  const merged = await host.merge(guarded.number);
  expect((await p.land()).landed).toEqual([{ task: 'guarded', commit: merged }]);
});

test("submit --push opens one that closes the task's issue, and a closed or spoilt one asks a person", async () => {
  const p = await onMock(mockGitHub, {});
  const { host } = p;
  const issues = [{ number: 12, title: 'Do gh-12', body: 'Broken', url: `${host.webUrl}/issues/12` }];
  await p.repo.ok(
    'import',
    '--from',
    'github',
    p.repo.box.folder('plans').write('issues.json', JSON.stringify(issues)),
  );
  await handoff.edit(p.person, { task: 'gh-12', require: ['test -e mend'] });
  p.desk.git('switch', '-q', '-c', 'gh-12', 'main');
  await handoff.claim(p.worker, { task: 'gh-12' });
  p.desk.write('mend', 'yes\n');
  p.desk.commit('Do gh-12');
  const { task } = await p.submit('gh-12', { push: true });
  expect(task).toMatchObject({ stage: 'pull-request', pullRequest: { number: 1, waitsFor: 'check' } });
  expect((await host.pullRequests())[0].body).toContain('\nCloses #12\n');
  expect(host.requests.filter(({ path, method }) => method === 'POST' && path.includes('/statuses/'))).toEqual([]);

  await host.comment(1, 'Use the other parser');
  await host.comment(1, 'STRANGE', { as: 'stranger' });
  await host.close(1);
  await look(p);
  expect((await p.task('gh-12')).block.reason).toMatch(/was closed.*\n\nreviewer: Use the other parser$/);
  await handoff.answer(p.person, { task: 'gh-12', text: 'Try again', question: (await p.task('gh-12')).block.reason });
  await handoff.claim(p.worker, { task: 'gh-12' });
  expect((await p.submit('gh-12', { push: true })).task.pullRequest.number).toBe(2);

  p.pushTo('gh-12', { mend: null, other: 'no\n' });
  await host.merge(2);
  await look(p);
  expect((await p.task('gh-12')).block.reason).toMatch(/was merged as \w+, but there 'test -e mend' failed/);
});

const WAITING = Number(process.env.PULL_REQUESTS ?? 2);

test(`${WAITING} that do not change cost a run at most 500 requests in an hour, and no write`, {
  timeout: 3_000_000,
}, async () => {
  const p = await onMock(mockGitHub, {}, { rules: { approvals: 1 } });
  const { host } = p;
  for (let number = 1; number <= WAITING; number++) {
    await host.setCi(await p.start(`task${number}`, { [`file${number}`]: '' }), 'passed');
    await p.submit(`task${number}`, { push: true });
  }
  await look(p);
  p.agent('bot');
  const ledger = p.remote.git('rev-parse', 'refs/handoff/ledger');
  const before = host.quotaUsed();
  // Only the date is hurried on, by the longest pause between looks, and each step waits for a look.
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const end = Date.now() + 3_600_000;
  const looks = () => host.requests.filter(({ path }) => path.endsWith('/graphql')).length;
  await whileRunning(p, {}, async () => {
    while (Date.now() < end) {
      const seen = looks();
      vi.setSystemTime(Date.now() + 30_000);
      await eventually(looks).toBeGreaterThan(seen);
    }
    return true;
  });
  expect(host.quotaUsed() - before).toBeLessThanOrEqual(500);
  expect(p.remote.git('rev-parse', 'refs/handoff/ledger')).toBe(ledger);
  if (process.env.PULL_REQUESTS) process.stderr.write(`${host.quotaUsed() - before} requests\n`);
});

test('the question about a red target is taken back once the target passes, though nothing of ours has landed', async () => {
  const files = { 'check.sh': 'test -e ~/mended\n' };
  const p = await onMock(mockGitHub, { one: {} }, { files, rules: { approvals: 1 } });
  p.agent('bot', 'echo $N > one');
  await p.run({ push: true });
  expect((await p.task('red-target')).block.reason).toMatch(/'git handoff cat \w+' shows why/);
  writeFileSync(join(p.repo.env.HOME, 'mended'), '');
  await p.run({ push: true });
  expect((await p.task('red-target')).state).toBe('abandoned');
});

test('nothing is stacked on a pull request before the review that it already has is read', async () => {
  const p = await onMock(mockGitHub, { low: {}, mid: { after: ['low'] } }, { rules: { approvals: 1 } });
  p.agent('bot', 'echo $N > $T');
  await p.run({ push: true });
  await p.host.review(1, 'changes-requested', { body: 'Once more' });
  await p.run({ push: true, stack: true });
  expect(p.runs(), p.events.join('\n')).toEqual(['bot low', 'bot low', 'bot mid']);
});
