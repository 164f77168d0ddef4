import { expect, test } from 'vitest';
import { take } from '../../lib/dispatcher/claims.js';
import * as handoff from '../../lib/index.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { store } from '../support/sandbox.js';

/** `bot` holds `own` for a run. Its environment is bare, as that of an MCP server can be. */
async function underRun() {
  const repo = await store();
  const [person, bot] = await Promise.all([repo.connect('person'), repo.connect('bot')]);
  const { task } = await handoff.add(person, { title: 'Own', id: 'own' });
  const { board } = await readSnapshot(person);
  await take(bot, board.requireTask(task.uid), { branch: null, ttlMs: 60_000, operation: 'take', terms: {} });
  const ready = async () => (await handoff.ready(person)).tasks.map(({ id }) => id);
  return { repo, person, bot, ready };
}

test('what an agent adds under run waits for a person, whatever the agent tries', async () => {
  const { repo, person, bot, ready } = await underRun();
  const task = 'idea';
  expect((await handoff.add(bot, { title: 'An idea', id: task })).task).toMatchObject({
    state: 'blocked',
    stage: 'proposed',
    imported: null,
  });
  await handoff.add(bot, { title: 'A part of it', id: 'below', parent: task });
  await handoff.add(bot, { title: 'A part of mine', id: 'part', parent: 'own' });
  expect(await ready()).toEqual(['part']);
  const { proposed, blocked, needsHuman } = await handoff.status(person);
  expect([proposed.map(({ id }) => id), blocked, needsHuman]).toEqual([[task], [], []]);
  expect((await handoff.reviewQueue(person)).tasks).toMatchObject([{ id: task }]);

  const chat = await repo.connect('claude', { isAgent: true });
  for (const attempt of [
    () => handoff.reopen(bot, { task }),
    () => handoff.claim(bot, { task }),
    () => handoff.block(bot, { task, reason: 'Answer me', human: true }),
    () => handoff.approve(bot, { task }),
    () => handoff.add(bot, { title: 'Mine at once', claim: true }),
    () => handoff.edit(bot, { task: 'part', parent: null }),
    () => handoff.approve(chat, { task }),
    () => handoff.abandon(chat, { task, reason: 'No' }),
  ])
    await repo.rejects('person-only', attempt);
  await repo.rejects('not-proposed', () => handoff.approve(person, { task: 'below' }));

  const { proposal } = await handoff.readProposal(person, { task });
  await handoff.edit(bot, { task: 'below', body: 'And something else' });
  await repo.rejects('proposal-changed', () => handoff.approve(person, { task }));
  await repo.rejects('proposal-changed', () => handoff.approve(person, { task, expect: proposal.version }));
  await handoff.readProposal(person, { task });
  await handoff.approve(person, { task });
  expect(await ready()).toEqual(['below', 'part']);
  await repo.rejects('person-only', () => handoff.edit(bot, { task: 'below', body: 'And more' }));

  await handoff.add(bot, { title: 'A poor idea', id: 'poor' });
  expect((await handoff.reject(person, { task: 'poor', text: 'No' })).task.state).toBe('abandoned');
  await repo.rejects('person-only', () => handoff.reopen(bot, { task: 'poor' }));
});

test('an agent under run can reword only a part that nobody has begun, and cannot undo a stop', async () => {
  const { repo, person, bot } = await underRun();
  await handoff.add(person, { title: 'Risky', id: 'risky' });
  await handoff.add(bot, { title: 'A part', id: 'part', parent: 'own' });
  for (const task of ['own', 'risky'])
    for (const fields of [{ title: 'A stub' }, { body: 'A stub will do' }])
      await repo.rejects('person-only', () => handoff.edit(bot, { task, ...fields }));
  expect((await handoff.edit(bot, { task: 'part', body: 'More' })).task.body).toBe('More');
  expect((await handoff.edit(bot, { task: 'own', priority: 0 })).task.priority).toBe(0);

  await handoff.stop(person, { tasks: ['risky'] });
  for (const move of [handoff.reopen, handoff.block, handoff.abandon])
    await repo.rejects('person-only', () => move(bot, { task: 'risky', reason: 'Mine' }));
});

test('a task that was to follow a dropped proposal does not start without a person', async () => {
  const { person, bot, ready } = await underRun();
  await handoff.add(bot, { title: 'An idea', id: 'idea' });
  await handoff.add(person, { title: 'Later', id: 'later', after: ['idea'] });
  await handoff.add(bot, { title: 'Another', id: 'another', after: ['idea'] });
  expect((await handoff.reject(person, { task: 'idea', text: 'No' })).task.id).toBe('idea');
  await handoff.readProposal(person, { task: 'another' });
  expect(person.warnings.join()).toContain("after 'idea', which was abandoned");
  expect(await ready()).toEqual([]);
  await handoff.answer(person, { task: 'later', text: 'Do it anyway' });
  expect(await ready()).toEqual(['later']);
});

test('an agent can split its task only so deep, and only so often', async () => {
  const { repo, bot } = await underRun();
  const split = (id, parent) => handoff.add(bot, { title: id, id, parent });
  await split('one', 'own');
  await split('two', 'one');
  await split('three', 'two');
  await repo.rejects('too-many-parts', () => split('four', 'three'));
  for (let count = 3; count < 20; count++) await split(`part-${count}`, count % 2 ? 'own' : 'one');
  await repo.rejects('too-many-parts', () => split('last', 'own'));
});
