import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { statusText } from '../../lib/views/status-text.js';
import { problemsAt, sharedTask, syncAll, taskAt } from '../support/sharing.js';

const edit = (context, fields) => handoff.edit(context, { task: 'task', ...fields });
const conflictsAt = async (context) =>
  (await handoff.status(context)).conflicts.map(({ field, current, setAside }) => [field, current, setAside]);

test('edits of different fields all survive, even when the merge loses a race in its turn', async () => {
  const { a, b, ca, cb } = await sharedTask();
  await edit(ca, { require: ['npm test'], operation: 'mine' });
  await edit(ca, { labels: ['ui'] });
  await edit(cb, { priority: 0 });
  await handoff.sync(cb);
  a.git('fetch', '-q');
  expect(await taskAt(ca)).toMatchObject({ priority: 0, labels: ['ui'] });
  await handoff.note(ca, { task: 'task', text: 'This write merges, and pushes nothing' });
  await edit(cb, { title: 'Renamed' });
  await handoff.sync(cb);
  expect(await handoff.sync(ca)).toMatchObject({ received: 1, setAside: [] });

  await handoff.claim(cb, { task: 'task' });
  expect(await taskAt(cb)).toMatchObject({ title: 'Renamed', priority: 0, labels: ['ui'] });
  await b.rejects('evidence-missing', () => handoff.done(cb));
  expect(await handoff.status(ca)).toMatchObject({ setAside: [], conflicts: [] });
  expect((await handoff.reconcile(ca, { operation: 'mine' })).operations).toMatchObject([{ outcome: 'happened' }]);
  expect([ca.warnings, await problemsAt(cb)]).toEqual([[], []]);
});

test('a conflict shows to everyone until it is settled, and a requirement that was set aside stops done', async () => {
  const { b, ca, cb } = await sharedTask();
  await edit(ca, { require: ['npm test'], priority: 1, title: 'Mine', body: 'Merged' });
  await edit(cb, { require: ['true'], priority: 0, title: 'Theirs' });
  await syncAll(cb, ca);
  await handoff.claim(cb, { task: 'task' });
  await handoff.capture(cb, { command: ['true'] });
  expect(statusText(await handoff.status(cb), new Date(), 80)).toContain(
    "task: require is 'true', but 'claude' set it to 'npm test'",
  );
  await b.rejects('edit-conflict', () => handoff.done(cb));
  expect((await handoff.check(cb)).passed).toBe(false);

  await edit(cb, { priority: 0, labels: ['other'] });
  expect(await conflictsAt(cb)).toEqual([
    ['require', 'true', 'npm test'],
    ['title', 'Theirs', 'Mine'],
  ]);
  await edit(cb, { resolve: 'take', title: 'Ours' });
  expect(await taskAt(cb)).toMatchObject({ title: 'Ours', priority: 0, body: 'Merged' });
  await b.rejects('evidence-missing', () => handoff.done(cb));
  await b.rejects('no-conflict', () => edit(cb, { resolve: 'keep' }));
});

test('an edit for one revision only is not merged, and the decision to keep survives a race', async () => {
  const { ca, cb } = await sharedTask();
  await edit(ca, { priority: 1, expectRevision: 1 });
  await edit(cb, { title: 'Renamed' });
  await syncAll(cb, ca);
  expect(await conflictsAt(ca)).toEqual([['priority', '2', '1']]);
  await edit(ca, { resolve: 'keep' });
  await edit(cb, { title: 'Renamed again' });
  await syncAll(cb, ca);
  expect([await conflictsAt(ca), (await taskAt(ca)).priority]).toEqual([[], 2]);
});

test("a deferral and a scan's coverage survive an edit of another field, and go with the scan that is taken", async () => {
  const { ca, cb } = await sharedTask();
  await handoff.add(ca, { id: 'other', title: 'Other' });
  await syncAll(ca, cb);
  const scan = { requireScan: 'clear', scanRepositories: ['.', '../api'] };
  await edit(ca, { deferUntil: '2999-01-01' });
  await edit(ca, { task: 'other', ...scan });
  await edit(cb, { priority: 0 });
  await edit(cb, { task: 'other', requireScan: 'overlap' });
  await syncAll(cb, ca, cb);
  expect((await handoff.ready(cb)).tasks.map(({ id }) => id)).toEqual(['other']);
  expect((await handoff.status(ca)).setAside.map(({ task }) => task)).not.toContain('task');
  const { task } = await edit(cb, { task: 'other', resolve: 'take' });
  expect(JSON.stringify(task.requires)).toMatch(/clear.*\.\.\/api/);
});

test('a name that two clones chose is refused where it was lost, until that task is pushed', async () => {
  const { b, ca, cb } = await sharedTask();
  await handoff.add(ca, { id: 'fix', title: 'Theirs' });
  await handoff.sync(ca);
  await handoff.add(cb, { id: 'fix', title: 'Mine' });
  const pushed = b.git('ls-remote', 'origin');
  const error = await handoff.abandon(cb, { task: 'fix', reason: 'No good' }).catch((thrown) => thrown);
  expect([error.code, b.git('ls-remote', 'origin')]).toEqual(['ambiguous-task', pushed]);
  expect(cb.warnings).toEqual([expect.stringMatching(/is now 'fix-\w{4}'/)]);
  expect((await handoff.abandon(cb, { task: error.data.candidates[0], reason: 'No good' })).task.title).toBe('Mine');
  expect((await handoff.claim(cb, { task: 'fix' })).task.title).toBe('Theirs');
});
