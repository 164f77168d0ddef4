import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { keepsMostLines } from '../../lib/project/surviving-changes.js';
import { commitFiles, project } from '../support/landing.js';

test.each([
  ['the file is as the change left it', 'a', 'a\nb', 'a\nb', true],
  ['the file is as it was before', 'a', 'a\nb', 'a', false],
  ['other lines came since', 'a', 'a\nb', 'c\na\n  b', true],
  ['other lines came instead', 'a', 'a\nb', 'a\nc', false],
  ['a line that it added was there already', '}', 'f {\n}\n}', '}', false],
  ['what it removed is back', 'a\nb', 'a', 'a\nb', false],
  ['the file that it deleted is still gone', 'a', null, null, true],
  ['the empty file that it added is gone', null, '', null, false],
])('a change survives by its lines: %s', (_, before, after, now, isKept) =>
  expect(keepsMostLines([{ before, after, now }])).toBe(isKept),
);

test('status names the landed tasks that a rewritten target lacks, and none that it keeps', async () => {
  const p = await project([], { files: { list: 'start\n' } });
  const { repo } = p;
  const start = p.tip();
  await p.submitted('one', { list: 'start\none\n', one: 'one\n' });
  await p.land();
  const one = p.tip();
  await p.submitted('two', { list: 'start\none\ntwo\n' });
  await p.land();
  await p.submitted('three', { three: 'three\n' });
  await p.land();
  const three = p.tip();
  const reset = (commit, mode = '--hard') => repo.git('reset', '-q', mode, commit);
  const squash = () => {
    reset(start, '--soft');
    repo.commit('All of it');
  };
  const rewrites = [
    ['none', [], () => {}],
    ['a revert', [], () => repo.git('revert', '--no-edit', 'HEAD')],
    ['a new message', [], () => repo.git('commit', '-q', '--amend', '-m', 'Other words')],
    ['a squash', [], squash],
    [
      'a squash with an edit by hand',
      [],
      () => [commitFiles(repo, { list: 'start\none\ntwo\nmore\n' }, 'More'), squash()],
    ],
    ['a squash, and later a new file', [], () => [squash(), commitFiles(repo, { list: 'new\n', one: null }, 'New')]],
    ['a reset', ['two', 'three'], () => reset(one)],
    [
      'a reset, and other lines',
      ['two', 'three'],
      () => [reset(one), commitFiles(repo, { list: 'start\none\nx\n' }, 'X')],
    ],
    ['a rebase that leaves one out', ['two'], () => [reset(one), repo.git('cherry-pick', three)]],
    ['a reset to the start', ['one', 'two', 'three'], () => reset(start)],
  ];
  for (const [name, dropped, rewrite] of rewrites) {
    reset(three);
    rewrite();
    expect([name, (await handoff.status(p.person)).dropped.map(({ id }) => id)]).toEqual([name, dropped]);
  }
  reset(one);
  await repo.rejects('task-ended', () => handoff.abandon(p.person, { task: 'one', reason: 'It is on the target' }));
  await handoff.reopen(p.person, { task: 'two' });
  await handoff.abandon(p.person, { task: 'three', reason: 'Dropped on purpose' });
  expect((await handoff.status(p.person)).dropped).toEqual([]);
});

test('land holds back a task that needs a dropped one, until a person goes on without that', async () => {
  const p = await project();
  const start = p.tip();
  await p.submitted('one', { one: 'one\n' });
  await p.land();
  p.repo.git('reset', '-q', '--hard', start);
  await p.submitted('two', { two: 'two\n' }, { after: ['one'] });
  expect((await p.landFails('nothing-to-land')).data.heldBack).toEqual([
    { task: 'two', why: 'prerequisite', detail: "it needs 'one', which main no longer has" },
  ]);
  await handoff.abandon(p.person, { task: 'one', reason: 'Dropped on purpose' });
  expect((await p.land()).landed).toMatchObject([{ task: 'two' }]);
});

test('a clone that has the ledger and not yet the target sees nothing dropped', async () => {
  const p = await project([], { shared: true });
  const start = p.tip();
  await p.submitted('one', { one: 'one\n' });
  await p.land();
  const other = await p.b.connect();
  const dropped = async () => (await handoff.status(other)).dropped.map(({ id }) => id);
  await handoff.sync(other);
  expect(await dropped()).toEqual([]);
  p.b.git('fetch', '-q', '--refmap=', 'origin', 'main:elsewhere');
  expect(await dropped()).toEqual([]);
  p.b.git('fetch', '-q');
  p.remote.git('update-ref', 'refs/heads/main', start);
  p.b.git('fetch', '-q');
  expect(await dropped()).toEqual(['one']);
});
