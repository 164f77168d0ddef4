import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ready } from '../../lib/actions/queue/ready.js';
import { exportTasks } from '../../lib/importing/export.js';
import { importTasks } from '../../lib/importing/import.js';
import * as handoff from '../../lib/index.js';
import { PROJECT, sharedStore, store } from '../support/sandbox.js';

const SAMPLE = readFileSync(join(PROJECT, 'fixtures/beads/issues.jsonl'), 'utf8');

const jsonl = (...issues) => issues.map((issue) => JSON.stringify(issue)).join('\n');
const issue = (id, links = {}, fields = {}) => ({
  id,
  title: id,
  dependencies: Object.entries(links).map(([target, type]) => ({ issue_id: id, depends_on_id: target, type })),
  ...fields,
});
const ids = (tasks) => tasks.map(({ id }) => id);
const kinds = ({ unmapped }) => Object.fromEntries(unmapped.map(({ kind, count }) => [kind, count]));

async function importer() {
  const repo = await store();
  const context = await repo.connect();
  return {
    repo,
    context,
    run: (content, options) => importTasks(context, { from: 'beads', content, ...options }),
    tasks: async () => Object.fromEntries((await exportTasks(context)).tasks.map((task) => [task.id, task])),
  };
}

test.each([
  ['as exported', SAMPLE],
  ['with a byte order mark, CRLF and blank lines', `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}\r\n\r\n`],
])('a tracker arrives whole, in one commit: %s', async (_, content) => {
  const { repo, context, run, tasks } = await importer();
  const reply = await run(content);
  expect(reply).toMatchObject({ imported: 6, notes: 1, existing: 0, tombstones: 1 });
  expect(reply.unmapped).toEqual([
    { kind: 'not-an-issue', count: 2, lines: [1, 8] },
    { kind: 'status', count: 1, lines: [7] },
    { kind: 'missing-target', count: 2, lines: [4] },
    { kind: 'other-relation', count: 1, lines: [4] },
  ]);
  expect(repo.git('rev-list', '--count', 'refs/handoff/ledger')).toBe('2');

  const all = await tasks();
  expect(all['shop-1']).toMatchObject({
    title: 'Checkout',
    body: 'Let a customer pay.\n\n## Design\n\nOne page.\n\n## Acceptance criteria\n\nA test card is charged.\n\n## Notes\n\nPrices are in €.',
    priority: 0,
    labels: ['payments', 'web'],
    createdAt: '2026-01-02T02:14:20.034Z',
    children: [{ id: 'shop-1.1' }, { id: 'shop-1.2' }],
    meta: { beads: { issue_type: 'epic', estimated_minutes: 90, metadata: { team: ['web'] } } },
  });
  expect(all['shop-1.1']).toMatchObject({
    state: 'open',
    claim: null,
    after: [{ id: 'shop-db_2' }],
    notes: [{ agent: 'agent-1', text: 'Declined cards need a message.', time: '2026-01-04T09:00:00.000Z' }],
    meta: { beads: { assignee: 'agent-1', status: 'in_progress', dependencies: { length: 5 } } },
  });
  expect(all['shop-db_2']).toMatchObject({
    state: 'done',
    result: 'Migrated',
    imported: { source: 'beads', id: 'shop-db_2' },
    evidence: [],
  });
  expect(all['shop-4'].block.reason).toBe("its status in beads was 'deferred'");
  expect((await ready(context)).tasks.map(({ title }) => title)).toEqual(['Charge the card', 'Write the help page']);
});

test('repeating an import adds only what is new', async () => {
  const { repo, run, tasks } = await importer();
  const first = await run(SAMPLE, { operation: 'once' });
  const refs = repo.refs();
  expect(await run(SAMPLE, { operation: 'once' })).toEqual({ ...first, receipt: { ...first.receipt, replayed: true } });
  expect(await run(SAMPLE)).toMatchObject({ imported: 0, notes: 0, existing: 6, receipt: null });
  expect(repo.refs()).toBe(refs);

  const later = SAMPLE.replace('Gift cards', 'Vouchers').replace('[{"id":7,', '[{"text":"Done soon."},{"id":"c-7",');
  const reply = await run(later + jsonl(issue('shop-5', { 'shop-1': 'blocks' })));
  expect(reply).toMatchObject({ imported: 1, notes: 1, existing: 6 });
  expect(kinds(reply).changed).toBe(1);
  const all = await tasks();
  expect(all['shop-1.1'].notes.map(({ text }) => text)).toEqual(['Declined cards need a message.', 'Done soon.']);
  expect(ids(all['shop-5'].after)).toEqual(['shop-1']);
  expect(all['shop-4'].title).toBe('Gift cards');
});

test('a dependency that would close a cycle is counted, also through tasks that are already here', async () => {
  const { context, run, tasks } = await importer();
  await run(jsonl(issue('epic'), issue('later')));
  await handoff.edit(context, { task: 'later', after: ['epic'] });
  const reply = await run(
    jsonl(
      issue('self', { self: 'blocks' }),
      issue('a', { b: 'blocks' }),
      issue('b', { a: 'blocks' }),
      issue('part', { epic: 'parent-child', later: 'blocks' }),
      issue('whole', { piece: 'blocks' }),
      issue('piece', { whole: 'parent-child', epic: 'parent-child', a: 'waits-for' }),
    ),
  );
  expect(kinds(reply)).toEqual({ cycle: 3, 'extra-parent': 1, gate: 1 });
  const { self, a, b, part, whole, piece } = await tasks();
  expect([self.after.length, a.after.length + b.after.length]).toEqual([0, 1]);
  expect(part).toMatchObject({ parent: { id: 'epic' }, after: [] });
  expect(whole).toMatchObject({ after: [{ id: 'piece' }], children: [{ id: 'piece' }] });
  expect(ids(piece.after)).toEqual(['a']);
});

test('a child waits while its parent is blocked, and only then', async () => {
  const { context, run } = await importer();
  await run(
    jsonl(
      issue('grandchild', { child: 'parent-child' }),
      issue('child', { epic: 'parent-child' }),
      issue('epic', { first: 'blocks' }),
      issue('first'),
    ),
  );
  expect(ids((await ready(context)).tasks)).toEqual(['first']);
  await handoff.abandon(context, { task: 'first', reason: 'Not needed' });
  expect(ids((await ready(context)).tasks)).toEqual(['grandchild']);
});

test('ids that are taken, unfit or repeated lose no task', async () => {
  const { context, run, tasks } = await importer();
  await handoff.add(context, { title: 'Mine', id: 'a' });
  const version = (title, day) => issue('twice', {}, { title, updated_at: `2026-01-0${day}T00:00:00Z` });
  const content = jsonl(issue('a'), issue('web/login', { a: 'blocks' }), version('New', 2), version('Old', 1));
  expect(kinds(await run(content))).toEqual({ renamed: 2, 'repeated-id': 1 });
  const all = await tasks();
  expect([all.a.title, all.twice.title]).toEqual(['Mine', 'New']);
  expect(ids(all['web-login'].after)).toEqual([expect.stringMatching(/^a-[0-9a-f]{4}$/)]);
  expect((await run(content)).imported).toBe(0);
});

test('a bad line is named by its number, and nothing is written', async () => {
  const { repo, context, run } = await importer();
  await handoff.add(context, { title: 'Ours' });
  const cases = [
    ['malformed-json', '{"title":"cut sho'],
    ['malformed-json', '<<<<<<< HEAD'],
    ['invalid-field', '[]'],
    ['invalid-field', '{"id":"a"}'],
    ['invalid-field', '{"title":" "}'],
    ['invalid-field', '{"title":"a","priority":5}'],
    ['invalid-field', '{"title":"a","created_at":"01/02/2026"}'],
    ['invalid-field', '{"title":"a","created_at":"2026-02-30T00:00:00Z"}'],
    ['invalid-field', '{"title":"a","labels":["two\\nlines"]}'],
    ['invalid-field', '{"title":"a","half":"\\ud800"}'],
    ['invalid-field', '{"title":"a","huge":1e999}'],
    ['invalid-field', jsonl(...(await exportTasks(context)).tasks)],
    ['too-large', jsonl({ title: 'a'.repeat(1025) })],
    ['too-large', `{"title":"a","deep":${'['.repeat(30)}${']'.repeat(30)}}`],
    ['not-utf8', Buffer.from('{"title":"caf\xe9"}', 'latin1')],
  ];
  for (const [code, bad] of cases) {
    const error = await repo.rejects(code, () =>
      run(Buffer.concat([Buffer.from('{"title":"Fine"}\n\n'), Buffer.from(bad)])),
    );
    expect(error).toMatchObject({ kind: 'invalid', message: expect.stringMatching(/^line 3: /), data: { line: 3 } });
  }
});

test('imported text passes the same secret check as typed text', async () => {
  const { repo, context, run } = await importer();
  const token = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
  const { code } = await handoff.add(context, { title: 'Typed', body: token }).catch((error) => error);
  expect(code).toMatch(/secret/);
  for (const fields of [{ description: token }, { comments: [{ text: token }] }, { unknown: { nested: token } }]) {
    const { message } = await repo.rejects(code, () => run(jsonl(issue('a'), issue('b', {}, fields))));
    expect(message).toMatch(/^line 2: [a-z.0]+ looks/);
    expect(message).not.toContain(token);
  }
});

test('paths of this machine are not stored, and do not make a repeated import differ', async () => {
  const { repo, run, tasks } = await importer();
  const text = `See ${join(repo.path, 'a.ts')}`;
  const content = jsonl(issue('a', {}, { description: text, comments: [{ text }], source: text }));
  await run(content);
  expect(JSON.stringify(await tasks())).not.toContain(repo.path);
  expect(await run(content)).toMatchObject({ receipt: null, unmapped: [] });
});

test('a long import reports its progress, and ends the report', async () => {
  const reports = [];
  const context = await (await store()).connect('tester', { progress: (...report) => reports.push(report) });
  const chain = Array.from({ length: 60 }, (_, index) => issue(`t${index}`, { [`t${index + 1}`]: 'blocks' }));
  const { receipt } = await importTasks(context, { from: 'beads', content: jsonl(...chain) });
  expect(receipt.envelopes).toHaveLength(60);
  expect(reports.filter(([activity]) => activity === 'Importing')).toEqual([
    ['Importing', 50, 60],
    ['Importing', 1, 1],
  ]);
});

test('another clone exports the unknown fields straight after a fetch', async () => {
  const { a, b } = await sharedStore();
  await importTasks(await a.connect(), { from: 'beads', content: SAMPLE });
  await handoff.sync(await a.connect());
  b.git('fetch', '-q');
  expect(await exportTasks(await b.connect())).toEqual(await exportTasks(await a.connect()));
});

test.runIf(process.env.BEADS_EXPORT)('a real export gives one task for each issue that was not deleted', async () => {
  const content = readFileSync(process.env.BEADS_EXPORT, 'utf8');
  const issues = content
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ title, status }) => title && status !== 'tombstone');
  const { run, tasks } = await importer();
  expect((await run(content)).imported).toBe(issues.length);
  const all = await tasks();
  for (const { id, title, priority, status, issue_type } of issues) {
    expect(all[id]).toMatchObject({ title, priority, claim: null, meta: { beads: { issue_type } } });
    expect(all[id].state === 'done').toBe(status === 'closed');
  }
  expect((await run(content)).receipt).toBeNull();
});
