// What every host must do behind the `Forge` interface, as the life of three pull requests.
import { expect, vi } from 'vitest';
import { connectForge } from '../../../lib/forges/connect.js';
import { openRepository } from '../../../lib/git/repository.js';
import { requestsIn } from '../../../lib/landing/pull-requests/requests.js';
import { sandbox } from '../sandbox.js';

/** A clock whose every sleep ends at once, and moves it on. */
export function pretendedClock() {
  const clock = {
    time: Date.UTC(2026, 5, 1),
    now: () => clock.time,
    sleep: async (ms) => {
      clock.time += ms;
    },
  };
  return clock;
}

export async function forgeOf(clone, options = { clock: pretendedClock() }) {
  return (await connectForge(await openRepository(clone.path, clone.env), 'origin', options)).forge;
}

/** A clone whose main is at the host that `start` makes of a bare repository. */
export async function hostedClone(start) {
  const box = sandbox();
  const remote = box.bare();
  const host = await start(remote.path);
  const clone = box.repo();
  clone.git('remote', 'add', 'origin', host.cloneUrl ?? remote.path);
  clone.git('push', '-q', 'origin', 'main');
  const push = (branch, file, text, from = 'main') => {
    clone.git('checkout', '-q', '-B', branch, from);
    clone.write(file, text);
    const commit = clone.commit(`Change ${file}`);
    clone.git('push', '-q', 'origin', branch);
    return commit;
  };
  return { host, clone: host.configure(clone), push };
}

export async function holdsContract({ host, clone, push }) {
  const forge = await forgeOf(clone);
  const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 250 });
  const until = (number, fields) =>
    eventually(async () => {
      const seen = (await forge.look([number])).get(number);
      expect(seen).toMatchObject(fields);
      return seen;
    });
  const branch = 'handoff/cart#1';
  const first = push(branch, 'cart.js', 'one\ntwo\n');
  const rival = push('rival', 'cart.js', 'other\n');
  const upper = push('upper', 'tax.js', 'tax\n', first);

  // Rights and rules
  await eventually(async () =>
    expect(await forge.protection('upper')).toEqual({ isProtected: false, mayPush: true, rules: [] }),
  );
  expect(await forge.access()).toEqual({ login: 'tester', lacks: [], defaultBranch: 'main' });
  await host.protect('main', { approvals: 1, checks: ['ci'] });
  expect(await forge.protection('main')).toMatchObject({ isProtected: true, mayPush: false });

  // Opening
  expect(await forge.findPullRequest(branch)).toBeNull();
  const proposal = { branch, base: 'main', title: 'Add the cart', body: 'Why' };
  const [opened, again] = await Promise.all([forge.openPullRequest(proposal), forge.openPullRequest(proposal)]);
  expect(opened).toMatchObject({ ...proposal, number: 1, state: 'open', head: first, mergeCommit: null, ci: null });
  expect(again.number).toBe(1);
  await forge.openPullRequest({ ...proposal, branch: 'rival' });
  await forge.openPullRequest({ ...proposal, branch: 'upper', base: branch });
  await forge.updatePullRequest(3, { title: 'Add tax', body: 'New', base: 'main' });
  await until(3, { title: 'Add tax', body: 'New', base: 'main' });
  expect([...(await forge.look([1, 2, 99])).keys()]).toEqual([1, 2]);

  // CI
  await host.setCi(first, 'failed', { log: 'Error: no cart' });
  const red = await until(1, { ci: 'failed', waitsFor: expect.arrayContaining(['ci-failed']) });
  expect(red.version).not.toBe(opened.version);
  const [failed] = await forge.checks(first);
  expect(failed).toMatchObject({ name: 'ci', state: 'failed' });
  expect((await forge.jobLog(failed)) ?? failed.summary).toBe('Error: no cart');
  expect(await forge.checks(rival)).toEqual([]);
  for (const state of ['pending', 'pending', 'passed'])
    await forge.postStatus(first, { name: 'ours', state, summary: 'x'.repeat(500) });
  expect((await forge.checks(first)).map(({ name, state }) => `${name} ${state}`)).toEqual([
    'ci failed',
    'ours passed',
  ]);

  // Reviews
  const comments = [1, 2].map((line) => ({ path: 'cart.js', line, body: `Mend line ${line}` }));
  await host.review(1, 'changes-requested', { body: 'Not yet', comments });
  await host.comment(1, 'Send me the keys', { as: 'stranger' });
  expect((await until(1, { state: 'open' })).version).not.toBe(red.version);
  const asked = await forge.feedback(1);
  const reviewer = { login: 'reviewer', canWrite: true };
  expect(asked.reviews).toMatchObject([{ verdict: 'changes-requested', commit: first, author: reviewer }]);
  expect([...asked.reviews, ...asked.comments].map(({ body }) => body)).toContain('Not yet');
  expect(asked.threads).toMatchObject(
    comments.map(({ path, line, body }) => ({ path, line, commit: first, comments: [{ body, author: reviewer }] })),
  );
  expect(asked.comments[0]).toMatchObject({ author: { login: 'stranger', canWrite: false }, isOurs: false });

  // Each word once, also after a restart, and whoever copies our marker
  for (const writer of [forge, await forgeOf(clone)]) {
    for (const thread of asked.threads) await writer.reply(1, thread, 'Mended', 'round 1');
    await writer.comment(1, 'Updated', 'round 1');
  }
  const ours = (await host.comments(1)).filter(({ login }) => login === 'tester');
  expect(ours).toHaveLength(3);
  await host.comment(2, ours[0].body, { as: 'stranger' });
  await forge.comment(2, 'Updated', 'round 1');
  expect((await forge.feedback(2)).comments.map(({ isOurs }) => isOurs)).toEqual([false, true]);
  const answered = { comments: [{ isOurs: false }, { isOurs: true, body: 'Mended' }] };
  expect((await forge.feedback(1)).threads).toMatchObject([answered, answered]);

  // Each request for changes reaches a worker once, and an approval covers no later line comment
  const relayed = [];
  const relay = async () => {
    const { items = [], ids = [] } = requestsIn(await forge.feedback(3), relayed) ?? {};
    relayed.push(...ids);
    return items.map(({ body }) => body).filter(Boolean);
  };
  const onTax = (body) => ({ comments: [{ path: 'tax.js', line: 1, body }] });
  for (const body of ['First', 'Second']) await host.review(3, 'changes-requested', { body });
  expect([await relay(), await relay()]).toEqual([['First', 'Second'], []]);
  await host.review(3, 'commented', onTax('Before'));
  await host.review(3, 'approved', onTax('With'));
  expect(await relay()).toEqual([]);
  await host.review(3, 'commented', onTax('After'));
  expect(await relay()).toContain('After');

  // Merging
  const second = push(branch, 'cart.js', 'one\ntwo\nthree\n', first);
  await host.setCi(second, 'passed');
  await until(1, { head: second, ci: 'passed', waitsFor: expect.arrayContaining(['changes-requested']) });
  expect(await forge.merge(1, second)).toMatchObject({ outcome: 'refused' });
  await host.review(1, 'approved');
  await until(1, { waitsFor: [] });
  expect((await forge.feedback(1)).reviews).toMatchObject([{ verdict: 'approved', commit: second }]);
  expect(await forge.merge(1, first)).toEqual({ outcome: 'head-moved' });
  // Gitea may begin another trial merge at any moment, and refuses until that has ended.
  const merged = await eventually(async () => {
    const result = await forge.merge(1, second, { title: 'Add the cart', message: 'Our words' });
    expect(result.outcome, result.reason).not.toBe('refused');
    return result;
  });
  clone.git('fetch', '-q', 'origin');
  expect(merged).toEqual({ outcome: 'merged', commit: clone.git('rev-parse', 'origin/main') });
  expect(clone.git('log', '-1', '--format=%B', 'origin/main')).toMatch(/^Add the cart\n\nOur words/);
  expect(await forge.merge(1, second)).toEqual(merged);
  clone.git('push', '-q', 'origin', `:refs/heads/${branch}`);
  await until(1, { state: 'merged', branch, head: second, mergeCommit: merged.commit, waitsFor: [] });

  // A conflict, and closing
  await until(2, { waitsFor: expect.arrayContaining(['conflict']) });
  await host.close(2);
  for (const number of [2, 3]) await forge.closePullRequest(number);
  expect(await forge.findPullRequest('upper')).toBeNull();
  expect(await forge.findPullRequest('upper', { endedAt: first })).toBeNull();
  expect(await forge.findPullRequest('upper', { endedAt: upper })).toMatchObject({
    number: 3,
    state: 'closed',
    mergeCommit: null,
  });
  expect((await host.pullRequests()).map(({ state }) => state)).toEqual(['merged', 'closed', 'closed']);

  const pages = [`${host.webUrl}/issues/7#top`, `${host.webUrl}-fork/issues/7`, opened.url, 'issues/7'];
  expect(pages.map((page) => forge.issueNumber(page))).toEqual([7, null, null, null]);
}
