import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { submittedTask, underPolicy } from '../support/policy.js';
import { sharedStore, store } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';

const briefOf = async (context, task, fields) => (await handoff.claim(context, { task, ...fields })).brief;

test('a brief has the task, and each answer once, also one that was given by reopening', async () => {
  const { repo, claude, codex } = await claimedTask({ body: 'Guests too' });
  const person = await repo.connect('person');
  await handoff.block(claude, { reason: 'Which page?', human: true });
  await handoff.answer(person, { task: 'login', text: 'The cart' });
  await handoff.claim(claude, { task: 'login' });
  await handoff.block(claude, { reason: 'And on error?', human: true });
  await handoff.reopen(person, { task: 'login', reason: 'Stay put' });

  const { brief } = await handoff.claimReady(codex);
  expect(brief).toContain('Task\n  > Fix the login redirect\n  > Guests too');
  expect(brief).toContain(
    [
      'Questions, latest first',
      '  "claude" asked:\n  > And on error?\n  "person" answered:\n  > Stay put',
      '  "claude" asked:\n  > Which page?\n  "person" answered:\n  > The cart',
    ].join('\n'),
  );
  expect(brief.match(/The cart/g)).toHaveLength(1);
  expect(brief).not.toContain('Why it came back');
  expect(brief).toContain('Then: git handoff done login --as codex');
});

test.each([
  ['long lines', 'word '],
  ['short lines', 'a\n'],
  ['wide characters', '語😀'],
])('a brief has every word whole, unless the caller names a budget, with %s', async (_, piece) => {
  const text = (start) => `${start} ${piece.repeat(3000)}`;
  const { repo, claude, codex } = await claimedTask({ body: text('BODY') });
  await handoff.block(claude, { reason: text('QUESTION'), human: true });
  await handoff.answer(await repo.connect('person'), { task: 'login', text: text('ANSWER') });
  await repo.rejects('budget-too-small', () => briefOf(codex, 'login', { budget: 100 }));

  const whole = await briefOf(codex, 'login');
  expect(whole.split(piece.trim()).length).toBeGreaterThan(9000);
  await handoff.release(codex);
  const brief = await briefOf(codex, 'login', { budget: 6000 });
  expect(Buffer.byteLength(brief)).toBeLessThan(6000);
  expect(brief.isWellFormed()).toBe(true);
  for (const part of ['> BODY', '> QUESTION', '> ANSWER', 'For the rest: git handoff show login', 'git handoff done'])
    expect(brief).toContain(part);
  await handoff.release(codex);
  const small = await briefOf(codex, 'login', { budget: 600 });
  expect(Buffer.byteLength(small)).toBeLessThan(600);
  expect(small).toMatch(/^Claimed 'login' as codex.*items left out: see 'git handoff show login'$/s);
});

test('a rejected task says why, and where its work lies, even after a claim that did nothing', async () => {
  const repo = await underPolicy('require = true', 'setup = echo ready', 'approvals = 1');
  const { tree, commit } = await submittedTask(repo, 'login', { 'auth.js': 'fixed' });
  const [person, codex] = [await repo.connect('person'), await repo.connect('codex')];
  await handoff.reject(person, { task: 'login', text: 'Add a test' });

  const refusal = await repo.rejects('handoff-drifted', () => handoff.resume(codex, { task: 'login' }));
  expect(refusal.hint).toContain(`cd ${tree.path} && git handoff resume login`);
  await handoff.claim(codex, { task: 'login' });
  await handoff.release(codex);
  const brief = await briefOf(codex, 'login');
  expect(brief).toContain('Why it came back\n  Rejected in review, by "person":\n  > Add a test');
  expect(brief.match(/Add a test/g)).toHaveLength(1);
  expect(brief).toContain(`"claude" worked in ${tree.path}, on the branch "login", at commit ${commit.slice(0, 12)}.`);
  expect(brief).toContain('A new worktree is set up with\n  > echo ready');
  expect(brief).toContain('capture login --as codex -- true\n  Commit, then: git handoff submit login');
});

test('a task that failed in the queue brings its output, and a dependent learns what landed', async () => {
  const repo = await underPolicy(`require = "sh -c 'ls; test ! -e one -o ! -e two'"`);
  await submittedTask(repo, 'one', { one: '' });
  const { worker } = await submittedTask(repo, 'two', { two: '' });
  const { landed } = await handoff.land(await repo.connect());
  const commit = landed[0].commit.slice(0, 12);

  const { brief } = await handoff.resume(worker, { task: 'two' });
  expect(brief).toMatch(
    /It failed once it was merged:.*git handoff cat \w{12}\n {2}> README.md\n {2}> one\n {2}> two/s,
  );
  await handoff.add(worker, { title: 'Build on it', id: 'next', after: ['one'] });
  expect(await briefOf(worker, 'next')).toContain(
    `  'one' landed on "main" at ${commit}.\n  > Work on one\n  > Did one\n  This worktree does not have that commit.`,
  );
});

test('earlier work on another machine is named by its key and branch', async () => {
  const { a, b } = await sharedStore();
  b.git('switch', '-qc', 'attempt');
  const codex = await b.connect('codex');
  await handoff.add(codex, { title: 'Fix it', id: 'login', claim: true });
  await handoff.release(codex);
  await handoff.sync(await a.connect());
  expect(await briefOf(await a.connect('claude'), 'login')).toContain(
    '"codex" worked on the machine "b", on the branch "attempt".',
  );
});

test('moving a task that nobody held is no earlier work', async () => {
  const repo = await store();
  const person = await repo.connect('person');
  await handoff.add(person, { title: 'Fix it', id: 'login' });
  await handoff.move(person, { task: 'login', branch: 'login', path: '../moved' });
  const { brief } = await handoff.resume(await repo.at('../moved').connect('claude'), { task: 'login' });
  expect(brief).toContain('> Fix it');
  expect(brief).not.toContain('Earlier work');
});
