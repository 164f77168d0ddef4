import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { store } from '../../support/sandbox.js';
import { claimedTask, later } from '../../support/scenes.js';

const task = 'login';
const HOUR = 3_600_000;
const hoursLeft = ({ task: { claim } }) => Math.round((Date.parse(claim.expiresAt) - Date.now()) / HOUR);

const HOLDER_VERBS = [
  [handoff.renew, {}],
  [handoff.release, {}],
  [handoff.block, { reason: 'stuck' }],
  [handoff.abandon, { reason: 'no use' }],
  [handoff.done, {}],
  [handoff.capture, { command: ['true'] }],
  [handoff.yieldTask, { next: 'go on' }],
  [handoff.scan, {}],
  [handoff.delegate, { title: 'A part' }],
];

async function expectFenced(repo, code, caller, extra = {}) {
  for (const [verb, request] of HOLDER_VERBS)
    await repo.rejects(code, () => verb(caller, { task, ...request, ...extra }));
}

test('a held task cannot be claimed, even by its holder, and nobody else can act on it', async () => {
  const { repo, claude, codex } = await claimedTask();
  for (const caller of [claude, codex]) await repo.rejects('already-claimed', () => handoff.claim(caller, { task }));
  await expectFenced(repo, 'not-holder', codex, { generation: 1 });
});

test('a takeover needs a reason, goes on the record, and fences every verb of the former holder', async () => {
  const { repo, claude, codex } = await claimedTask();
  await repo.rejects('invalid-field', () => handoff.claim(codex, { task, takeover: true }));
  const taken = await handoff.claim(codex, { task, takeover: true, reason: 'It hung' });
  expect(taken.task.claim).toMatchObject({ agent: 'codex', generation: 2 });
  expect((await handoff.log(codex, { task })).entries.at(-1)).toMatchObject({
    reason: 'It hung',
    body: { takeover: true },
  });
  await expectFenced(repo, 'claim-lost', claude);

  await handoff.yieldTask(codex, { next: 'Carry on' });
  await expectFenced(repo, 'claim-lost', claude);
  await handoff.resume(claude, { task });
  expect((await handoff.abandon(claude, { reason: 'Mine again' })).task.state).toBe('abandoned');
});

test('a displaced session cannot borrow the generation of the same agent', async () => {
  const repo = await store();
  const [first, second] = [
    await repo.connect('claude', { session: '1' }),
    await repo.connect('claude', { session: '2' }),
  ];
  await handoff.add(first, { title: 'Task', id: task, claim: true });
  await handoff.claim(second, { task, takeover: true, reason: 'Restarted' });
  await expectFenced(repo, 'claim-lost', first, { generation: 2 });
});

test('the holder is known by session, else by worktree, else by generation', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  await handoff.add(await repo.connect('claude', { session: 'one' }), { title: 'Task', id: task, claim: true });
  const renew = async (place, session, generation) =>
    handoff.renew(await place.connect('claude', { session }), { task, generation });

  await renew(other, 'one');
  await renew(repo.at('deep/down'), null);
  await repo.rejects('not-holder', () => renew(repo, 'two'));
  expect((await repo.rejects('not-holder', () => renew(other, null))).hint).toContain('--generation 1');
  await renew(other, 'two', 1);
  await repo.rejects('wrong-generation', () => renew(repo, 'one', 2));
});

test("another machine's key is never the holder", async () => {
  const { repo, claude } = await claimedTask();
  const elsewhere = await repo.withEnv(repo.box.machine('second')).connect('claude');
  const { publicKey } = await handoff.whoami(elsewhere);
  await repo.rejects('untrusted-key', () => handoff.note(elsewhere, { task, text: 'Hello' }));
  await handoff.trustKey(claude, { publicKey, name: 'second' });
  await repo.rejects('not-holder', () => handoff.release(elsewhere, { task, generation: 1 }));
});

test('expiry alone changes nothing, but lets another claim displace the holder', async () => {
  const { repo, claude, codex } = await claimedTask();
  expect(hoursLeft(await handoff.show(claude, { task }))).toBe(4);
  await repo.rejects('already-claimed', () => handoff.claim(later(codex, 3.9), { task }));
  expect((await handoff.show(later(codex, 5), { task })).task).toMatchObject({
    state: 'claimed',
    claim: { expired: true },
  });

  expect(hoursLeft(await handoff.renew(later(claude, 5), { ttlMs: 2 * HOUR }))).toBe(7);
  await repo.rejects('already-claimed', () => handoff.claim(later(codex, 6), { task }));
  expect((await handoff.claim(later(codex, 8), { task })).task.claim.generation).toBe(2);
  await repo.rejects('claim-lost', () => handoff.renew(claude));
  await repo.rejects('invalid-field', () => handoff.renew(codex, { ttlMs: 7 * 24 * HOUR + 1 }));
});

test('every lifecycle verb leaves an envelope with its reason and the spec path', async () => {
  const { repo, claude, codex } = await claimedTask({ spec: 'specs/login.md' });
  const steps = [
    [handoff.renew, claude, 'claimed'],
    [handoff.release, claude, 'open'],
    [handoff.claim, codex, 'claimed'],
    [handoff.block, codex, 'blocked'],
    [handoff.claim, claude, 'claimed'],
    [handoff.abandon, claude, 'abandoned'],
    [handoff.reopen, codex, 'open'],
    [handoff.claim, codex, 'claimed'],
    [handoff.done, codex, 'done'],
  ];
  for (const [verb, caller, state] of steps) {
    const reply = await verb(caller, { task, reason: `why ${verb.name}` });
    expect(reply.task).toMatchObject({ state, claim: state === 'claimed' ? { agent: caller.agent } : null });
  }
  await repo.rejects('task-ended', () => handoff.claim(claude, { task }));
  await handoff.add(claude, { title: 'Another', claim: true });

  const { entries } = await handoff.log(claude, { task });
  expect(entries.slice(2)).toMatchObject(
    steps.map(([{ name: type }]) => ({ type, reason: `why ${type}`, spec: 'specs/login.md' })),
  );
  const claims = await handoff.log(claude, { task, types: ['claim'] });
  expect(claims.entries.map(({ body }) => body.generation)).toEqual([1, 2, 3, 4]);
});

test('status puts the tasks that wait for a person first', async () => {
  const { repo, claude } = await claimedTask();
  await handoff.add(claude, { title: 'Choose a name', id: 'naming', priority: 4 });
  await repo.ok('block', 'naming', '--reason', 'Which one?', '--human');
  expect((await repo.ok('status')).needsHuman).toMatchObject([{ id: 'naming', block: { reason: 'Which one?' } }]);
  expect((await repo.run('status', '--as', 'claude')).stdout).toMatch(/naming.*login/s);
});
