import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { sharedStore } from '../../support/sandbox.js';
import { claimedTask, placeAt } from '../../support/worktrees.js';

const NOW = { timeoutMs: 0 };

test('a child moves to a worktree and finishes there, and its parent gets one result, though each command is repeated', async () => {
  const { repo, claude } = await claimedTask();
  const commands = [];
  const repeat = async ({ place, args, first }) => {
    const refs = repo.refs();
    const again = await place.ok(...args);
    expect([again.receipt, again.results]).toEqual([{ ...first.receipt, replayed: true }, first.results]);
    expect(repo.refs()).toBe(refs);
  };
  const run = async (place, agent, verb, ...rest) => {
    const args = [verb, '--as', agent, '--operation', verb, ...rest];
    commands.push({ place, args, first: await place.ok(...args) });
    return commands.at(-1).first;
  };

  repo.write('README.md', "The parent's own change\n");
  await run(repo, 'claude', 'delegate', '--title', 'Test it', '--id', 'tests', '--to', 'codex', '--require', 'true');
  const there = placeAt(
    repo,
    (await run(repo, 'codex', 'move', 'tests', '--branch', 'tests', '--carry')).worktree.path,
  );
  await run(there, 'codex', 'resume');
  there.write('committed.js', 'ok');
  there.commit();
  there.write('login.test.js', 'ok');
  const { report } = await run(there, 'codex', 'capture', '--', 'true');
  await run(there, 'codex', 'done', '--result', 'All pass');
  const { results, task } = await run(repo, 'claude', 'wait');
  for (const command of commands) await repeat(command);

  expect(results).toMatchObject([
    {
      task: 'tests',
      outcome: 'done',
      text: 'All pass',
      evidence: [report],
      changedPaths: ['committed.js', 'login.test.js'],
    },
  ]);
  expect(task.claim).toMatchObject({ agent: 'claude', generation: 1 });
  await repo.fails(3, 'nothing-to-wait-for', 'wait', '--as', 'claude');
  expect((await handoff.show(claude, { task: 'login' })).task.results).toEqual(results);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(2);
  expect((await handoff.done(claude)).task.state).toBe('done');
});

test('only the holder delegates, and it may go on editing', async () => {
  const { repo, claude } = await claimedTask({ priority: 0 });
  const codex = await repo.connect('codex');
  await repo.rejects('not-holder', () => handoff.delegate(codex, { task: 'login', title: 'Mine' }));
  await repo.rejects('task-exists', () => handoff.delegate(claude, { title: 'Twin', id: 'login' }));
  await repo.rejects('cycle', () => handoff.delegate(claude, { title: 'Later', after: ['login'] }));
  await repo.rejects('invalid-field', () => handoff.delegate(claude, { title: ' ' }));

  const { task } = await handoff.delegate(claude, { title: 'Test it', next: 'Start with auth.js' });
  expect(task).toMatchObject({ state: 'waiting', priority: 0, parent: { id: 'login', state: 'claimed' } });
  expect((await handoff.scan(claude)).repositories[0].worktrees[0].tasks).toMatchObject([{ id: 'login' }]);
  await repo.rejects('unfinished-dependency', () => handoff.done(claude));
  repo.write('README.md', 'The parent goes on\n');
  expect((await handoff.resume(codex)).brief).toContain('> Start with auth.js');
});

test('a child is not picked before the task that it comes after', async () => {
  const { repo, claude } = await claimedTask();
  const codex = await repo.connect('codex');
  await handoff.delegate(claude, { title: 'Write it', id: 'write' });
  await handoff.delegate(claude, { title: 'Test it', id: 'tests', after: ['write'], priority: 0 });

  expect((await handoff.claimReady(codex)).task.id).toBe('write');
  await repo.rejects('nothing-ready', () => handoff.claimReady(codex));
  await handoff.abandon(codex, { reason: 'Already written' });
  expect((await handoff.claimReady(codex)).task.id).toBe('tests');
});

test('a timeout cancels nothing, and each later end of the child is delivered once, with its reason', async () => {
  const { repo, claude } = await claimedTask();
  const codex = await repo.connect('codex');
  await repo.rejects('nothing-to-wait-for', () => handoff.wait(claude));
  await handoff.delegate(claude, { title: 'Test it', id: 'tests' });
  const { data } = await repo.fails(3, 'wait-timeout', 'wait', '--as', 'claude', '--timeout', '10ms');
  expect(data).toMatchObject({ results: [], unfinished: ['tests'] });

  await handoff.resume(codex);
  const waiting = handoff.wait(claude);
  await handoff.block(codex, { reason: 'No database' });
  expect((await waiting).results).toMatchObject([{ outcome: 'blocked', text: 'No database' }]);
  await repo.rejects('wait-timeout', () => handoff.wait(claude, NOW));
  await handoff.abandon(codex, { task: 'tests', reason: 'Not needed' });
  expect((await repo.run('wait', '--as', 'claude')).stdout).toBe("'tests' was abandoned by codex.\n  > Not needed\n");
});

test('a result goes to whoever has the parent, and to no former holder', async () => {
  const { repo, claude } = await claimedTask();
  const codex = await repo.connect('codex');
  const request = { task: 'login', ...NOW };
  await handoff.delegate(claude, { title: 'Test it', id: 'tests' });
  await handoff.abandon(claude, { task: 'tests', reason: 'Not needed' });
  await handoff.yieldTask(claude);
  await repo.rejects('handoff-waiting', () => handoff.wait(claude, request));
  await handoff.resume(codex);
  await repo.rejects('not-holder', () => handoff.wait(claude, request));
  expect((await handoff.wait(codex, request)).results).toHaveLength(1);
});

test('of four waiters in two clones, one gets the result', async () => {
  const { a, b } = await sharedStore();
  const [claude, codex] = [await a.connect('claude'), await b.connect('codex')];
  await handoff.add(claude, { title: 'Fix the login', id: 'login', claim: true });
  await handoff.delegate(claude, { title: 'Test it', id: 'tests' });
  await handoff.release(claude);
  await handoff.abandon(codex, { task: 'tests', reason: 'Not needed' });

  const waiters = [claude, codex, claude, codex].map((who) => handoff.wait(who, { task: 'login', ...NOW }));
  const ends = (await Promise.allSettled(waiters)).map(({ value, reason }) => value?.results[0].task ?? reason.code);
  expect(ends.sort()).toEqual(['nothing-to-wait-for', 'nothing-to-wait-for', 'nothing-to-wait-for', 'tests']);
});
