// A host that is slow, down, limited or misleading, and the cost of watching it.
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { LOOK_INTERVAL_MS } from '../../lib/forges/forge.js';
import { forgeOf, hostedClone, pretendedClock } from '../support/forges/contract.js';
import { mockGitHub } from '../support/forges/github.js';
import { mockGitLab } from '../support/forges/gitlab.js';
import { listen } from '../support/forges/mock-server.js';

const PROPOSAL = { branch: 'cart', base: 'main', title: 'Add the cart', body: '' };
const HOSTS = [
  ['GitHub', mockGitHub],
  ['GitLab', mockGitLab],
];
const failure = (call) =>
  call.then(
    () => null,
    (error) => error,
  );

async function scene(start = mockGitHub) {
  const { host, clone, push } = await hostedClone(start);
  const clock = pretendedClock();
  return { host, clone, push, clock, head: push('cart', 'cart.js', 'one\n'), forge: await forgeOf(clone, { clock }) };
}

test.each(HOSTS)('a lost reply or a late request gives no second write at %s', async (_, start) => {
  const { host, forge, head, clock, clone } = await scene(start);
  host.fail(/^POST .*(pulls|merge_requests)$/, 'drop', { after: true });
  expect((await forge.openPullRequest(PROPOSAL)).number).toBe(1);

  const posting = /^POST .*(comments|notes)$/;
  const comment = (key) => failure(forge.comment(1, key, key));
  host.fail(posting, { status: 502 }, { after: true });
  expect(await comment('taken')).toBeNull();
  const late = host.fail(posting, { status: 504 });
  for (const _ of [1, 2]) expect((await comment('late'))?.code).toBe('forge-unreachable');
  const restarted = await forgeOf(clone, { clock });
  expect((await failure(restarted.comment(1, 'late', 'late')))?.code).toBe('forge-unreachable');
  late.deliverLate();
  host.fail(posting, 'drop');
  expect((await comment('lost'))?.code).toBe('forge-unreachable');
  clock.time += 100_000;
  for (const key of ['taken', 'late', 'lost']) expect(await comment(key)).toBeNull();
  expect((await host.comments(1)).map(({ body }) => body.split('\n')[0])).toEqual(['taken', 'late', 'lost']);

  host.fail(/^PUT .*merge$/, 'drop', { after: true });
  expect(await forge.merge(1, head)).toEqual({ outcome: 'merged', commit: host.state.git('rev-parse', 'main') });
  expect(host.requests.filter(({ path }) => path.endsWith('/merge'))).toHaveLength(1);
});

test.each(HOSTS)('%s: rules, a queue, a resolved thread and a lacking scope', async (_, start) => {
  const { host, forge, head } = await scene(start);
  await forge.openPullRequest(PROPOSAL);
  await host.protect('main', { approvals: 1 });
  expect(await forge.merge(1, head)).toEqual({ outcome: 'refused', reason: 'it waits for: approval' });
  await host.review(1, 'approved', { comments: [{ path: 'cart.js', line: 1, body: 'Why?' }] });
  const [thread] = (await forge.feedback(1)).threads;
  await host.resolveThreads(1);
  await forge.reply(1, thread, 'Because', 'key');
  expect([(await forge.feedback(1)).threads, await host.comments(1)]).toMatchObject([[], [{ body: 'Why?' }]]);
  await host.protect('main', { queue: true });
  for (const _ of [1, 2]) expect(await forge.merge(1, head)).toEqual({ outcome: 'queued' });
  expect((await forge.look([1])).get(1)).toMatchObject({ state: 'open', waitsFor: ['queue'] });
  host.scopes = 'read_api';
  expect((await forge.access()).lacks).toEqual([expect.stringContaining('the scope')]);
});

test("GitLab's pipeline of a trial merge counts for that head alone", async () => {
  const { host, forge, head, push } = await scene(mockGitLab);
  await forge.openPullRequest(PROPOSAL);
  const trial = host.state.git('commit-tree', `${head}^{tree}`, '-p', 'main', '-p', head, '-m', 'Trial');
  host.state.pull(1).pipeline = { id: 9, sha: trial, status: 'failed' };
  await host.setCi(trial, 'failed');
  expect((await forge.look([1])).get(1).ci).toBe('failed');
  expect(await forge.checks(head)).toMatchObject([{ name: 'ci' }]);
  push('cart', 'cart.js', 'two\n', head);
  expect((await forge.look([1])).get(1).ci).toBeNull();
});

test('the token goes to no other origin and into no error, and each failure has its code', async () => {
  const { host, forge, head, clone } = await scene();
  const strayRequests = [];
  const elsewhere = await listen((request, response) => response.end(String(strayRequests.push(request.url))));
  await host.setCi(head, 'failed', { log: `${'x'.repeat(5 << 20)} ${host.token}` });
  const link = `<${elsewhere}/more?page=1>; rel="next"`;
  host.fail(/check-runs/, { status: 200, body: { check_runs: [] }, headers: { link } });
  const log = await forge.jobLog((await forge.checks(head))[0]);
  expect(host.storageRequests.map(({ authorization }) => authorization)).toEqual([undefined]);
  expect([log.slice(-5), log.length < 3 << 20]).toEqual(['x ***', true]);

  const body = { message: `not with ${host.token}` };
  for (const [fault, code] of [
    [{ status: 307, headers: { location: elsewhere } }, 'forge-refused'],
    [{ status: 401, body }, 'forge-unauthorized'],
    [{ status: 403, body }, 'forge-forbidden'],
    [{ status: 500, body }, 'forge-unreachable'],
    [{ status: 200, body: '<html>' }, 'forge-unreachable'],
    [{ status: 200, body }, 'forge-unreachable'],
    [{ status: 200, body: ' '.repeat(17 << 20) }, 'forge-unreachable'],
  ]) {
    const { recover } = host.fail(/^GET/, fault, { times: 2 });
    const error = await failure(forge.access());
    recover();
    expect(error?.code).toBe(code);
    expect(inspect(error, { depth: 10 })).not.toContain(host.token);
  }
  expect(strayRequests).toEqual([]);
  host.fail(/^GET/, 'stall', { times: 2 });
  const hasty = await forgeOf(clone, { clock: pretendedClock(), timeoutMs: 50 });
  expect((await failure(hasty.access())).message).toContain('did not answer in time');
});

test('limits are obeyed, writes are spaced, and what has not changed costs nothing', async () => {
  const { host, forge, head, clock } = await scene();
  const spent = { date: new Date(100_000).toUTCString(), 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1000' };
  for (const [fault, seconds] of [
    [{ status: 429, headers: { 'retry-after': '120' } }, 120],
    [{ status: 403, headers: spent }, 900],
    [{ status: 403, body: { message: 'You have exceeded a secondary rate limit' } }, 60],
    [{ status: 200, headers: spent, body: { errors: [{ type: 'RATE_LIMITED', message: 'Too many' }] } }, 900],
  ]) {
    host.fail(/graphql/, fault);
    const sent = host.requests.length;
    const limited = {
      code: 'forge-rate-limited',
      data: { retryAt: new Date(clock.time + seconds * 1000).toISOString() },
    };
    for (const _ of [1, 2]) expect(await failure(forge.look([1]))).toMatchObject(limited);
    expect(host.requests).toHaveLength(sent + 1);
    clock.time += seconds * 1000;
  }
  host.state.refresh();
  host.state.open(PROPOSAL);
  const started = clock.time;
  await Promise.all(['a', 'b', 'c'].map((title) => forge.updatePullRequest(1, { title })));
  expect(clock.time - started).toBe(2000);
  await forge.checks(head);
  const used = host.quotaUsed();
  await forge.checks(head);
  expect(host.quotaUsed()).toBe(used);
});

test("fifty pull requests that do not change cost at most 500 of GitHub's requests an hour", async () => {
  const { host, forge, head, clock } = await scene();
  await host.setCi(head, 'passed');
  const numbers = Array.from({ length: 50 }, (_, index) => index + 1);
  for (const number of numbers) host.state.git('branch', `task-${number}`, head);
  host.state.refresh();
  for (const number of numbers) host.state.open({ ...PROPOSAL, branch: `task-${number}` });
  // Nothing is pushed from here on, so the mock need not ask git at each request.
  host.state.refresh = () => {};
  const versions = new Map();
  for (const end = clock.time + 3_600_000; clock.time < end; clock.time += LOOK_INTERVAL_MS) {
    for (const { number, version } of (await forge.look(numbers)).values()) {
      if (versions.get(number) !== version) await Promise.all([forge.checks(head), forge.feedback(number)]);
      versions.set(number, version);
    }
  }
  expect(versions.size).toBe(50);
  // 240 for the looks, and the rest for reading each once.
  expect(host.quotaUsed()).toBe(392);
});
