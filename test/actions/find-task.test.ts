import { expect, test } from 'vitest';
import { findTask } from '../../lib/actions/find-task.js';
import * as handoff from '../../lib/index.js';
import { store } from '../support/sandbox.js';

test.each([
  ['task-1', ['task-12'], null],
  ['task-1', ['task-1.2', 'task-10'], null],
  ['1', ['12'], null],
  ['task-', ['task-12'], 'task-12'],
  ['task-1', ['task-1-docs', 'task-12'], 'task-1-docs'],
  ['3fa9', ['3fa91c2'], '3fa91c2'],
  ['3409', ['34091c2'], '34091c2'],
  ['34', ['34f91c2'], null],
])('the prefix %s among %j means %s', (prefix, names, meant) => {
  // A generated name is the start of its task's uid.
  const tasks = names.map((name) => ({
    name,
    uid: /^[0-9a-f]{7}$/.test(name) ? name.padEnd(64, '0') : `uid of ${name}`,
  }));
  const board = {
    uidNamed: () => undefined,
    uidsWithNamePrefix: () => tasks.map(({ uid }) => uid),
    requireTask: (uid) => tasks.find((task) => task.uid === uid),
  };
  if (meant) expect(findTask(board, prefix).name).toBe(meant);
  else expect(() => findTask(board, prefix)).toThrow(`it is near ${names.join(', ')}`);
});

test('a number that names no task ends and links none', async () => {
  const repo = await store();
  const context = await repo.connect();
  await handoff.add(context, { title: 'Real work', id: 'task-12' });
  const error = await repo.rejects('task-not-found', () => handoff.abandon(context, { task: 'task-1', reason: 'No' }));
  expect(error.data.near).toEqual(['task-12']);
  await repo.rejects('task-not-found', () => handoff.add(context, { title: 'Next', after: ['task-1'] }));
});

test("a subagent that names no task never gets its sibling's", async () => {
  const repo = await store();
  const [one, two] = await Promise.all(
    [repo.worktree('one'), repo.worktree('two')].map((place) => place.connect('claude', { session: 'shared' })),
  );
  await handoff.yieldTask(one, { goal: 'Unrelated, and waiting for anyone' });
  await handoff.add(one, { title: 'A', id: 'a', claim: true });
  for (const act of [
    () => handoff.done(two),
    () => handoff.abandon(two, { reason: 'No' }),
    () => handoff.capture(two, { command: ['true'] }),
    () => handoff.note(two, { text: 'Mine' }),
    () => handoff.yieldTask(two, { to: 'codex' }),
  ])
    expect((await repo.rejects('nothing-held', act)).data.elsewhere).toEqual(['a']);

  expect((await handoff.renew(two, { generation: 1 })).task.id).toBe('a');
  await handoff.add(two, { title: 'B', id: 'b', claim: true });
  expect((await handoff.done(two)).task.id).toBe('b');
  expect((await handoff.done(two, { task: 'a' })).task.state).toBe('done');
});
