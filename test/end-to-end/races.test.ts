import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { store } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';

test('of 8 processes that claim one task under one name, exactly one wins', async () => {
  const repo = await store();
  const context = await repo.connect();
  await handoff.add(context, { title: 'Task', id: 'task' });
  const places = [repo, repo.worktree('other')];
  const replies = await Promise.all(Array.from({ length: 8 }, (_, index) => places[index % 2].json('claim', 'task')));
  const outcomes = replies.map(({ status, error }) => `${status} ${error?.code ?? 'won'}`).sort();
  expect(outcomes).toEqual(['0 won', ...Array(7).fill('3 already-claimed')]);
  expect((await handoff.log(context, { types: ['claim'] })).entries).toHaveLength(1);
});

test('20 parallel notes all succeed, and all survive', async () => {
  const { repo, claude } = await claimedTask();
  const texts = Array.from({ length: 20 }, (_, index) => `note ${index}`);
  await Promise.all(texts.map((text) => repo.ok('note', 'login', text)));
  const { task } = await handoff.show(claude, { task: 'login' });
  expect(task.notes.map(({ text }) => text).sort()).toEqual(texts.sort());
  expect(await handoff.verify(claude)).toMatchObject({ valid: true, commits: 22 });
});
